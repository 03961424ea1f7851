import io.netty.bootstrap.Bootstrap;
import io.netty.channel.*;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.*;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.AbstractHandler;

public class Main {
    public static void main(String[] args) throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        Server server = new Server(new InetSocketAddress(loopback, 0));
        server.setHandler(new AbstractHandler() {
            @Override
            public void handle(String path, Request base, HttpServletRequest request, HttpServletResponse response)
                    throws IOException {
                response.getWriter().print(path.repeat(500));
                base.setHandled(true);
            }
        });
        server.start();

        BlockingQueue<Integer> lengths = new LinkedBlockingQueue<>();
        EventLoopGroup loops = new NioEventLoopGroup(2);
        Channel channel = new Bootstrap().group(loops).channel(NioSocketChannel.class).handler(new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel made) {
                made.pipeline().addLast(new HttpClientCodec(), new HttpObjectAggregator(1 << 20),
                        new SimpleChannelInboundHandler<FullHttpResponse>() {
                            @Override
                            protected void channelRead0(ChannelHandlerContext context, FullHttpResponse response) {
                                lengths.add(response.content().readableBytes());
                            }
                        });
            }
        }).connect(loopback, ((ServerConnector) server.getConnectors()[0]).getLocalPort()).sync().channel();

        long total = 0;
        for (int i = 0; i < 1000; i++) {
            HttpRequest request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, "/" + i);
            request.headers().set("Host", "localhost");
            channel.writeAndFlush(request);
            total += lengths.take();
        }
        System.out.println(total + " bytes");
        loops.shutdownGracefully();
        server.stop();
    }
}
