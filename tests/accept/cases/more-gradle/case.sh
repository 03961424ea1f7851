# Gradle builds a project and runs its tests in a worker process.
cp -r "$CASE"/project/* .
gradle --offline --no-daemon --console=plain -g "$PWD/home" test jar 2>&1 | grep -E '^(BUILD|ran|[0-9]+ actionable)' | sed 's/ in .*//'
jar tf build/libs/sums.jar
