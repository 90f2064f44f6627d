# frozen_string_literal: true

module Cutline
  # Refuses the network at the user's line, and keeps a `.env` loader from replacing the made-up keys.
  module Network
    MADE_UP = "made-up-by-cutline"

    # A socket that connects as it is made.
    module Tcp
      def initialize(host, port, *, **) = Network.refuse("reach #{host}:#{port}")
    end

    # A pair of sockets is made without this.
    module Unix
      def initialize(path) = Network.refuse("reach #{path}")
    end

    # A datagram needs no connection, so its socket is what is refused.
    module Udp
      def initialize(*) = Network.refuse("look up a name or send a datagram")
    end

    # A socket that listens as it is made.
    module Listening
      def initialize(*) = Network.refuse("listen for connections")
    end

    # The socket that `Socket.tcp` and `Addrinfo#connect` build on.
    module Plain
      def initialize(family, type = :STREAM, *)
        is_datagram = type == Socket::SOCK_DGRAM || type.to_s.end_with?("DGRAM")
        is_datagram ? Network.refuse("look up a name or send a datagram") : super
      end

      def connect(address, **)
        address = Addrinfo.new(address) if address.is_a?(String)
        Network.refuse("reach #{address.inspect_sockaddr}")
      end
      alias connect_nonblock connect

      def listen(_backlog) = Network.refuse("listen for connections")
    end

    class << self
      def install
        return if ENV.key?("CUTLINE_HOST_NETWORK")

        require "socket"
        { TCPSocket => Tcp, UNIXSocket => Unix, UDPSocket => Udp, Socket => Plain,
          TCPServer => Listening, UNIXServer => Listening }.each { |owner, guard| owner.prepend(guard) }
        guard_lookups(Addrinfo, %i[getaddrinfo ip tcp udp])
        guard_lookups(Socket, %i[getaddrinfo gethostbyname tcp])
        guard_lookups(IPSocket, %i[getaddress])
        keep_keys(ENV.select { |_, value| value == MADE_UP })
      end

      def refuse(attempt)
        message = Text.utf8("the agent has no network, so it cannot #{attempt}")
        Journal.each_time("network-refused", message, Place.of_caller)
        raise Errno::EACCES, message
      end

      # Such a host is known without asking a name server.
      def local?(host) = ["", "localhost", Socket.gethostname].include?(host.to_s) || host.to_s.match?(/\A[\d.]+\z|:/)

      private

      def guard_lookups(owner, names)
        guard = Module.new
        names.each do |name|
          guard.define_method(name) do |host, *rest, **options, &block|
            Network.refuse("reach #{[host, rest.first].compact.join(':')}") unless Network.local?(host)
            super(host, *rest, **options, &block)
          end
        end
        owner.singleton_class.prepend(guard)
      end

      def keep_keys(keys)
        restore = ENV.method(:update)
        guard = Module.new
        %i[[]= store update merge! replace].each do |name|
          guard.define_method(name) { |*given, &block| super(*given, &block).tap { restore.call(keys) } }
        end
        ENV.singleton_class.prepend(guard)
      end
    end
  end
end
