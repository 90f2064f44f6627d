# frozen_string_literal: true

module Cutline
  # Turns any Ruby value into one that JSON can carry and cutline can read.
  class Plain
    # cutline reads JSON 128 deep, and the answer wraps the value.
    DEPTH = 120

    def self.of(value) = new.convert(value)

    def initialize
      @path = {}.compare_by_identity
    end

    def convert(value)
      case value
      when nil, true, false then value
      when String, Symbol then Text.utf8(value.to_s)
      when Numeric then number(value)
      when Date, Time then value.iso8601
      else nested(value)
      end
    rescue StandardError, SystemStackError
      "[unreadable]"
    end

    private

    def number(value)
      return value.bit_length < 64 ? value : value.to_s if value.is_a?(Integer)
      return value.to_s unless value.real?

      value.to_f if value.to_f.finite?
    end

    def nested(value)
      return "[circular]" if @path.key?(value)
      return "[too deep]" if @path.size >= DEPTH

      begin
        @path[value] = true
        contents(value)
      ensure
        @path.delete(value)
      end
    end

    def contents(value)
      case value
      when Hash then value.to_a.to_h { |key, item| [Text.utf8(key.to_s), convert(item)] }
      when Array, Set then value.map { |item| convert(item) }
      else object(value)
      end
    end

    def object(value)
      return convert(value.as_json) if value.respond_to?(:as_json)
      return contents(value.to_h) if value.is_a?(Struct) || (value.respond_to?(:to_h) && !value.is_a?(Enumerable))
      return convert(value.to_s) unless value.class.instance_method(:to_s).owner == Kernel

      value.instance_variables.to_h { |name| [name[1..], convert(value.instance_variable_get(name))] }
    end
  end
end
