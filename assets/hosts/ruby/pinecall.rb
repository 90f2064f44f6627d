# frozen_string_literal: true

# What `require "pinecall"` gives an agent inside cutline.
module Pinecall
  # The SDK's errors. Those that the host raises may also say where the cause is, and how to mend it.
  class Error < StandardError
    attr_reader :place, :hint

    def at(place, hint = nil)
      @place = place
      @hint = hint
      self
    end
  end

  class DeclarationRefused < Error; end
  class ToolFailed < Error; end
  class UnauthoredWrite < Error; end

  # Answers every message, so that a chain of calls to API newer than cutline goes through.
  module Inert
    def method_missing(*) = self
    def respond_to_missing?(*) = false
  end

  # Stands in for a class or a result of that newer API.
  class Unknown
    extend Inert
    include Inert

    def initialize(*) = super()
    def to_s = ""
  end

  class << self
    def method_missing(name, *)
      Cutline::Journal.unknown_api("Pinecall.#{name}")
      Unknown.new
    end

    def respond_to_missing?(*) = false

    def const_missing(name)
      Cutline::Journal.unknown_api("Pinecall::#{name}")
      const_set(name, Class.new(Unknown))
    end
  end
end

# The host refuses a declaration with the SDK's own error.
module Cutline
  # What only a real call can do.
  class NotPlayed < Pinecall::Error; end

  def self.refuse(message, place = nil, hint = nil)
    raise Pinecall::DeclarationRefused.new(message).at(place, hint)
  end
end
