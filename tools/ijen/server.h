// A web server for this user alone: it is on loopback, and answers only below a random path.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <thread>

namespace httplib {
class Server;
}

namespace ijen::tool {

class PrivateServer {
 public:
  struct Reply {
    const char* type;
    std::string body;
  };
  // Gets the path below the address, and the parameter `q`. Several threads may call it at once. The message of an
  // exception goes to the client.
  using Handler = std::function<std::optional<Reply>(const std::string& path, const std::string& query)>;

  // It serves until it is destroyed. Port 0 is any that is free.
  PrivateServer(int port, Handler handler);
  ~PrivateServer();

  const std::string& address() const { return address_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  std::string address_;
  std::thread listener_;
};

}  // namespace ijen::tool
