import java.lang.management.ManagementFactory;
import java.lang.management.RuntimeMXBean;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import jdk.internal.vm.VMSupport;

/** The option starts the JDK's agent, which this program then reaches over the loopback interface. */
public class JmxAgent {
    public static void main(String[] args) throws Exception {
        String address = VMSupport.getAgentProperties().getProperty("com.sun.management.jmxremote.localConnectorAddress");
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(address))) {
            RuntimeMXBean runtime = ManagementFactory.getPlatformMXBean(connector.getMBeanServerConnection(), RuntimeMXBean.class);
            System.out.println("same process: " + (runtime.getPid() == ProcessHandle.current().pid()));
        }
    }
}
