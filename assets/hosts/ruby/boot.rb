# frozen_string_literal: true

# cutline passes this text to `ruby -e`. It is ASCII, for any locale, and old syntax, so that an old Ruby can say so.
require "json"

# A lambda keeps these names out of the top-level binding, where views would see them.
lambda do
  Encoding.default_external = Encoding::UTF_8
  socket = IO.for_fd(198, "r+b")
  socket.sync = true
  socket.close_on_exec = true
  sources = JSON.parse(socket.gets || exit).fetch("sources")

  begin
    too_old = (RUBY_VERSION.split(".").map(&:to_i) <=> [3, 1]).negative?
    raise LoadError, "this one is #{RUBY_VERSION}" if too_old

    TOPLEVEL_BINDING.eval(sources.fetch("host.rb"), "cutline/host.rb")
    Cutline.assemble(sources)
  rescue LoadError => e
    advice = "install Ruby 3.1 or later with its standard library, or name one with --ruby (#{e.message})"
    socket.puts(JSON.generate(error: { message: advice }))
    exit 1
  end

  socket.puts("{}")
  Cutline::Server.new(socket).run
end.call
