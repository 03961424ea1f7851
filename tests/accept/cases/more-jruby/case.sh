# JRuby: bytecode generated as it runs, invokedynamic, fibers on threads, and C calls through jffi.
jruby -Xcompile.invokedynamic=true -Xjit.threshold=5 -Xjit.background=false "$CASE/main.rb"
