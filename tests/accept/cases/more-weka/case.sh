# Weka trains and cross-validates classifiers: floating point, reflection and serialization.
data=/usr/share/doc/weka/examples
for classifier in trees.J48 functions.SMO bayes.NaiveBayes trees.RandomForest; do
  java -cp /usr/share/java/weka.jar "weka.classifiers.$classifier" -t $data/credit-g.arff -x 3 | grep -E 'Correctly|Kappa|squared'
done
