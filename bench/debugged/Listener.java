import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.request.*;
import java.util.Map;

/** A debugger that sets no breakpoint. It prints its address, and serves one VM after another. */
public class Listener {
    public static void main(String[] args) throws Exception {
        boolean stopsAtUncaught = Boolean.parseBoolean(args[0]);
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(candidate -> candidate.name().equals("com.sun.jdi.SocketListen")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        System.out.println(connector.startListening(arguments));
        while (true) {
            VirtualMachine vm = connector.accept(arguments);
            try {
                if (stopsAtUncaught) {
                    ExceptionRequest request = vm.eventRequestManager().createExceptionRequest(null, false, true);
                    request.enable();
                }
                while (true) vm.eventQueue().remove().resume();
            } catch (VMDisconnectedException ended) {
                // The next one comes.
            }
        }
    }
}
