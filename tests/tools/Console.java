import com.sun.tools.attach.VirtualMachine;
import java.lang.management.*;
import java.util.*;
import javax.management.*;
import javax.management.remote.*;

/** Reaches a VM as JConsole does, through its local agent, and then through a remote one on the loopback interface. */
public class Console {
    static void look(String address) throws Exception {
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(address))) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            System.out.println("pid " + ManagementFactory.getPlatformMXBean(server, RuntimeMXBean.class).getPid());
            // An exporter reads everything. Attributes that do not apply say so, as on HotSpot.
            for (ObjectName name : server.queryNames(null, null)) {
                for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                    try {
                        server.getAttribute(name, attribute.getName());
                    } catch (RuntimeMBeanException e) {
                        if (!(e.getCause() instanceof UnsupportedOperationException)) throw e;
                    }
                }
            }
            ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
            List<String> operations = Arrays.stream(server.getMBeanInfo(commands).getOperations()).map(o -> o.getName()).toList();
            System.out.println("hidden " + !(operations.contains("gcHeapDump") || operations.contains("managementagentStart")));
            Object text = server.invoke(commands, "gcClassHistogram", new Object[] {new String[] {"-all"}},
                    new String[] {String[].class.getName()});
            System.out.println("histogram " + text.toString().contains(" Target$Sample\n"));
        }
    }

    public static void main(String[] args) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(args[0]);
        System.out.println("property " + vm.getSystemProperties().getProperty("flavour"));
        look(vm.startLocalManagementAgent());
        Properties remote = new Properties();
        Map.of("host", "127.0.0.1", "port", args[1], "ssl", "false", "authenticate", "false")
                .forEach((key, value) -> remote.put("com.sun.management.jmxremote." + key, value));
        vm.startManagementAgent(remote);
        look("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + args[1] + "/jmxrmi");
    }
}
