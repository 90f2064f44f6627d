# frozen_string_literal: true

module Cutline
  # An exception as the protocol's fault: one line, at a place in the user's own files.
  class Fault
    LENGTH = 1000
    MISTAKES = [TypeError, NameError, KeyError].freeze
    # Ruby's ArgumentError is often raised on purpose; these ones are what other languages call type errors.
    MISCALL = /\A(wrong number of arguments|(missing|unknown) keyword|comparison of )/

    def initialize(error, fallback: nil, in_tool: false)
      @error = error
      @fallback = fallback
      @in_tool = in_tool
    end

    def to_h
      { kind:, message: Text.clip(Text.utf8(message), LENGTH), hint: hint&.then { Text.utf8(_1) }, **place.to_h }
    rescue StandardError
      { message: "#{@error.class} was raised, and its message cannot be read", **@fallback.to_h }
    end

    # Where the parser stopped, and why. Prism puts the reason under a code frame, the older parser on the first line.
    def self.syntax(error)
      text = Text.utf8(Exception.instance_method(:to_s).bind_call(error))
      file, line, reason = text.match(/^(.+?):(\d+): (.*)/)&.captures
      detail = text[/^\s*\| *\^~* (.+)/, 1]
      [file && Place.new(file, line.to_i), detail ? "syntax error, #{detail}" : reason || text]
    end

    private

    def kind
      return "timeout" if @error.is_a?(Overtime)

      @in_tool && meant? ? "meant" : "broken"
    end

    def meant?
      case @error
      when NotPlayed, Pinecall::UnauthoredWrite, Pinecall::DeclarationRefused, *MISTAKES then false
      when ArgumentError then !MISCALL.match?(own_words)
      else @error.is_a?(StandardError)
      end
    end

    def message
      return @error.message.to_s if kind == "meant"

      case @error
      when Overtime, Pinecall::Error then own_words
      when SyntaxError then Fault.syntax(@error).last
      when LoadError then missing_library
      when SystemExit then "the agent called `exit` with status #{@error.status}"
      when SystemStackError then "endless recursion: the stack is too deep"
      else "#{without_data(own_words)} (#{@error.class})"
      end
    end

    # Ruby 3.1 appends suggestions and a code frame to the message.
    def own_words = Text.utf8(@error.message.to_s).lines.first.to_s.chomp

    # Before 3.3, Ruby prints the whole hash that lacks a method, personal data included.
    def without_data(words) = words.sub(/\A(undefined method \S+ for) .*(Hash.*|\})\z/, "\\1 a Hash")

    def missing_library
      path = @error.path or return own_words
      gem = path[%r{\A[^/.]+}]
      return "cannot load `#{path}`; install its gem, as in `gem install #{gem}`" if gem

      file = File.expand_path(path.end_with?(".rb") ? path : "#{path}.rb")
      Journal.file(file)
      "there is no file #{file}"
    end

    def hint
      case @error
      when Pinecall::Error then @error.hint
      when NameError then name_hint
      when KeyError then suggestion
      end
    end

    def name_hint
      case (receiver = @error.receiver)
      when Record then Text.nearest(@error.name, receiver.to_a.map(&:first))
      when Hash then key_hint(receiver)
      when nil then "the value before `.#{@error.name}` is nil here"
      else suggestion
      end
    rescue ArgumentError # One raised by hand has no receiver.
      nil
    end

    def key_hint(hash)
      key = hash.keys.find { |each| each.to_s == @error.name.to_s }
      key ? "a Hash is read with a key, as in `[#{key.inspect}]`" : Text.nearest(@error.name, hash.keys)
    end

    def suggestion
      name = @error.corrections.first if @error.respond_to?(:corrections)
      "the nearest known name is `#{name}`" if name
    end

    def place = stated_place || Place.in_backtrace(@error.backtrace) || @fallback

    def stated_place
      case @error
      when Pinecall::Error then @error.place
      when SyntaxError then Fault.syntax(@error).first.then { |at| at if Sources.own?(at&.file) }
      end
    end
  end
end
