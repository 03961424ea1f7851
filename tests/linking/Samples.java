// Classes that `run` damages, so that each gets a different verdict.

class OpenBase {}

final class ShutBase {}

class Derived extends OpenBase {}

class Removed extends OpenBase {}

class Truncated {}

class ExtendsFinal extends OpenBase {}

class ExtendsRemoved extends Removed {}

class WrongReturn {
    OpenBase convert(Derived value) { return value; }
}

class VerifiedAgainstRemoved {
    OpenBase convert(Removed value) { return value; }
}

class OnlyMentionsRemoved {
    Removed field;
}

class NeverInitialized {
    static { System.exit(3); }
}
