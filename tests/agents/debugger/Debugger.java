import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.nio.file.*;
import java.util.*;

/** Debugs Target through JDI, as an IDE would. The arguments are the command that starts a VM. */
public class Debugger {
    static VirtualMachine vm;
    static EventRequestManager requests;
    static ThreadReference main;
    static ClassType target;
    static final Deque<Event> pending = new ArrayDeque<>();

    static void say(String text) { System.out.println(text); }

    /** Every event stops all threads. */
    static <T extends Event> T await(Class<T> kind) throws Exception {
        if (pending.isEmpty()) {
            vm.resume();
            EventSet set = vm.eventQueue().remove(120_000);
            if (set == null) throw new AssertionError("no " + kind);
            pending.addAll(set);
        }
        if (!kind.isInstance(pending.peek())) throw new AssertionError(pending.peek() + " in place of " + kind);
        return kind.cast(pending.remove());
    }

    static <T extends EventRequest> T once(T request) {
        request.addCountFilter(1);
        request.enable();
        return request;
    }

    /** HotSpot misses a lambda's first instruction. */
    static String at(Location location) {
        return location.method().name() + ":" + location.lineNumber() + (location.method().isSynthetic() ? "" : "@" + location.codeIndex());
    }

    static Location line(ReferenceType type, String label) throws Exception {
        List<String> lines = Files.readAllLines(Path.of("sources", type.name() + ".java"));
        for (int i = 0; ; i++) {
            if (lines.get(i).endsWith("// " + label)) return type.locationsOfLine(i + 1).get(0);
        }
    }

    static void scene(String name) throws Exception {
        await(BreakpointEvent.class);
        String found = ((StringReference) main.frame(0).getArgumentValues().get(0)).value();
        if (!found.equals(name)) throw new AssertionError(found + " in place of " + name);
        say("== " + name);
    }

    static Value local(int depth, String name) throws Exception { return main.frame(depth).getValue(main.frame(depth).visibleVariableByName(name)); }
    static void set(int depth, String name, Value value) throws Exception { main.frame(depth).setValue(main.frame(depth).visibleVariableByName(name), value); }

    static void showFrames(int count) throws Exception {
        for (StackFrame frame : main.frames(0, count)) {
            StringJoiner values = new StringJoiner(", ");
            for (LocalVariable variable : frame.visibleVariables()) values.add(variable.name() + "=" + String.valueOf(frame.getValue(variable)).replaceAll("\\(id=\\d+\\)", ""));
            say("  " + at(frame.location()) + " " + values);
        }
    }

    static String step(int depth) throws Exception {
        StepRequest request = requests.createStepRequest(main, StepRequest.STEP_LINE, depth);
        for (String pattern : List.of("java.*", "jdk.*", "sun.*")) request.addClassExclusionFilter(pattern);
        once(request);
        Location location = await(StepEvent.class).location();
        requests.deleteEventRequest(request);
        return at(location);
    }

    static void locals() throws Exception {
        scene("locals");
        showFrames(3);
        ObjectReference point = (ObjectReference) local(1, "point");
        say("same object " + point.equals(local(1, "same")) + ", x " + point.getValue(point.referenceType().fieldByName("x")));
        say("instances " + point.referenceType().instances(0).contains(point));
        point.setValue(point.referenceType().fieldByName("y"), vm.mirrorOf(500));
        set(1, "sum", vm.mirrorOf(7000L));
        set(2, "before", vm.mirrorOf(80000));
        set(2, "text", vm.mirrorOf("changed"));
        ObjectReference text = (ObjectReference) local(2, "text");
        ClassType system = (ClassType) vm.classesByName("java.lang.System").get(0);
        system.invokeMethod(main, system.methodsByName("gc").get(0), List.of(), 0);
        say("evaluated " + text.invokeMethod(main, text.referenceType().methodsByName("toUpperCase", "()Ljava/lang/String;").get(0), List.of(), 0));
        showFrames(3);
    }

    static void dropping() throws Exception {
        scene("drop");
        set(1, "step", vm.mirrorOf(4));
        main.popFrames(main.frame(1));
        showFrames(1);
        scene("drop");
        say(step(StepRequest.STEP_OUT));
        main.forceEarlyReturn(vm.mirrorOf(50));
        say(step(StepRequest.STEP_OVER));
    }

    static void exceptions() throws Exception {
        scene("exceptions");
        once(requests.createExceptionRequest(vm.classesByName("java.lang.IllegalStateException").get(0), true, true));
        ExceptionEvent event = await(ExceptionEvent.class);
        say("thrown at " + at(event.location()) + ", caught at " + at(event.catchLocation()));
        set(0, "n", vm.mirrorOf(3));
        main.popFrames(main.frame(0));
    }

    static void stepping() throws Exception {
        once(requests.createBreakpointRequest(line(target, "steps")));
        say("== " + at(await(BreakpointEvent.class).location()));
        int over = StepRequest.STEP_OVER, into = StepRequest.STEP_INTO;
        for (int depth : new int[] {over, over, into, StepRequest.STEP_OUT, over, into, into, over, over, over, over, over}) say(step(depth));
    }

    static void inTheMiddleOfAnInstruction() throws Exception {
        scene("initializing");
        once(requests.createBreakpointRequest(line(target, "after lazy")));
        say(at(await(BreakpointEvent.class).location()));
    }

    static void fieldsAndMonitors() throws Exception {
        once(requests.createModificationWatchpointRequest(target.fieldByName("wide")));
        ModificationWatchpointEvent write = await(ModificationWatchpointEvent.class);
        say(at(write.location()) + " writes " + write.valueToBe() + " over " + write.valueCurrent());
        scene("monitors");
        MonitorInfo held = main.ownedMonitorsAndFrames().get(0);
        say("held at depth " + held.stackDepth() + " by " + held.monitor().owningThread().name() + ", this " + held.monitor().equals(main.frame(1).thisObject()));
        once(requests.createAccessWatchpointRequest(target.fieldByName("wide")));
        AccessWatchpointEvent read = await(AccessWatchpointEvent.class);
        say(at(read.location()) + " reads " + read.valueCurrent());
    }

    static void runningLoop() throws Exception {
        scene("spinning");
        once(requests.createBreakpointRequest(line(target, "spin")));
        ThreadReference spinner = await(BreakpointEvent.class).thread();
        long n = ((LongValue) spinner.frame(0).getValue(spinner.frame(0).visibleVariableByName("n"))).value();
        say(spinner.name() + " is ahead by " + (n - ((LongValue) target.getValue(target.fieldByName("spins"))).value()));
        target.setValue(target.fieldByName("spinning"), vm.mirrorOf(false));
    }

    static void hotSwap() throws Exception {
        scene("swap");
        ReferenceType swapped = vm.classesByName("Swapped").get(0);
        vm.redefineClasses(Map.of(swapped, Files.readAllBytes(Path.of("next/Swapped.class"))));
        say("obsolete " + main.frame(1).location().method().isObsolete() + " " + main.frame(2).location().method().isObsolete());
        main.popFrames(main.frame(1));
        once(requests.createBreakpointRequest(line(swapped, "unchanged")));
        await(BreakpointEvent.class);
        showFrames(1);
    }

    static void calls() throws Exception {
        scene("calls");
        MethodEntryRequest entries = requests.createMethodEntryRequest();
        MethodExitRequest exits = requests.createMethodExitRequest();
        entries.addClassFilter(target);
        exits.addClassFilter(target);
        entries.enable();
        exits.enable();
        for (int i = 0; i < 3; i++) {
            Event event = await(Event.class);
            say(event instanceof MethodExitEvent exit ? exit.method().name() + " gives " + exit.returnValue() : "enters " + ((MethodEntryEvent) event).method().name());
        }
        requests.deleteEventRequests(List.of(entries, exits));
    }

    /** Runs the program until its class Target is prepared. */
    static Process launch(String[] java) throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream().filter(c -> c.name().endsWith("SocketListen")).findAny().get();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        arguments.get("timeout").setValue("120000");
        String address = connector.startListening(arguments);
        List<String> command = new ArrayList<>(List.of(java));
        command.addAll(List.of("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1" + address.substring(address.lastIndexOf(':')), "-cp", "classes", "Target"));
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        vm = connector.accept(arguments);
        requests = vm.eventRequestManager();
        main = ((VMStartEvent) vm.eventQueue().remove().iterator().next()).thread();
        ClassPrepareRequest prepare = requests.createClassPrepareRequest();
        prepare.addClassFilter("Target");
        once(prepare);
        target = (ClassType) await(ClassPrepareEvent.class).referenceType();
        return process;
    }

    public static void main(String[] args) throws Exception {
        Process process = launch(args);
        once(requests.createBreakpointRequest(target.methodsByName("ready").get(0).location()));
        await(BreakpointEvent.class);
        requests.createBreakpointRequest(target.methodsByName("stop").get(0).location()).enable();
        locals();
        dropping();
        exceptions();
        stepping();
        inTheMiddleOfAnInstruction();
        fieldsAndMonitors();
        runningLoop();
        hotSwap();
        calls();
        scene("leave");
        // All threads are stopped, and must not stay so.
        vm.dispose();
        process.getInputStream().transferTo(System.out);
        say("exit " + process.waitFor());
    }
}
