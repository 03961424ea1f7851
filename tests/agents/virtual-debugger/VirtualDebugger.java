import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;

/** Debugs the virtual threads of Target through JDI. The arguments are the command that starts a VM. */
public class VirtualDebugger extends Debugger {
    static void steps(int... depths) throws Exception {
        for (int depth : depths) say(step(depth));
    }

    static void showUnmounted() throws Exception {
        ThreadReference producer = (ThreadReference) target.getValue(target.fieldByName("producer"));
        say(producer.name() + " is suspended " + producer.isSuspended() + ", in " + producer.frame(0).location().method().name());
        for (StackFrame frame : producer.frames()) {
            if (!frame.location().method().name().equals("produce")) continue;
            say("  " + at(frame.location()) + " " + frame.getValue(frame.visibleVariableByName("label")) + " " + frame.getValue(frame.visibleVariableByName("number")));
        }
    }

    public static void main(String[] args) throws Exception {
        Process process = launch(args);
        once(requests.createBreakpointRequest(line(target, "blocking")));
        main = await(BreakpointEvent.class).thread();
        say(main.name() + " is virtual " + main.isVirtual() + ", in " + main.threadGroup().name());
        showFrames(1);
        showUnmounted();

        int over = StepRequest.STEP_OVER, into = StepRequest.STEP_INTO, out = StepRequest.STEP_OUT;
        steps(over, over);
        say("monitors " + main.ownedMonitors().size());
        steps(over, over, into, over);
        set(0, "taken", vm.mirrorOf(1_000_000_000));
        showFrames(2);
        Value napped = target.invokeMethod(main, target.methodsByName("nap").get(0), java.util.List.of(vm.mirrorOf(2)), 0);
        say("evaluated " + napped);
        steps(out, over, into);
        main.forceEarlyReturn(vm.mirrorOf(50));
        steps(over, over, into, over);
        main.popFrames(main.frame(0));
        say("back in line " + main.frame(0).location().lineNumber());
        vm.dispose();
        process.getInputStream().transferTo(System.out);
        say("exit " + process.waitFor());
    }
}
