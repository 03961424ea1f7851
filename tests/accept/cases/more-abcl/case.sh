# Armed Bear Common Lisp compiles each function to a class of version 49, and loads it in a loader of its own.
abcl --noinform --noinit --batch --load "$CASE/main.lisp"
