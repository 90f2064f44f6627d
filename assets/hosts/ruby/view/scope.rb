# frozen_string_literal: true

module Cutline
  # Gives a class a reader for each field. They are real methods, so that a field named `format` or `display` wins
  # over Kernel's.
  module FieldReaders
    def with_fields(names)
      (@with_fields ||= {})[names] ||= Class.new(self) do
        (names - superclass.instance_methods(false)).each { |name| define_method(name) { @__reading[name] } }
      end
    end
  end

  # The state as a view or a gate sees it: read-only, and each field worked out once.
  class Reading
    extend FieldReaders

    def self.of(store) = with_fields(store.names).new(store)

    def initialize(store)
      @store = store
      @values = {}
      @__reading = self
    end

    def [](name)
      name = name.to_sym
      @values.fetch(name) { @values[name] = Record.copy(@store.read(name)) if key?(name) }
    end

    def fetch(name, *default)
      return self[name] if key?(name)
      return yield(name) if block_given?

      default.fetch(0) { method_missing(name) }
    end

    def key?(name) = @store.names.include?(name.to_sym)
    def to_h = @store.names.to_h { |name| [name, self[name]] }
    def inspect = "#<Reading #{@store.names.join(', ')}>"
    alias to_s inspect

    private

    def method_missing(name, *)
      ::Kernel.raise Pinecall::Error.new("the state has no field `#{name}`").at(nil, Text.nearest(name, @store.names))
    end

    def respond_to_missing?(*) = false
  end

  # The `self` of a view and of a gate: the fields by name, what surrounds the call, and the helpers.
  class Scope
    extend FieldReaders

    HELPERS = %i[state call resumed remembers? each_line].freeze

    def self.of(store, reading) = with_fields(store.names).new(store, reading)

    def initialize(store, reading)
      @__store = store
      @__reading = reading
    end

    # In a module, so that a field with one of these names wins.
    include(Module.new do
      def state = @__reading
      def resumed = @__store.call.resumed
      def remembers?(words) = @__store.call.memory.holds?(words)
      def call = Record.copy(%i[channel from claimed].to_h { |key| [key, @__store.call.public_send(key)] })

      def each_line(items)
        lines = Array(items).map { |item| [item, Text.utf8(item.to_s).strip] }
        text = lines.map(&:last).join("\n")
        lines.any? { |item, line| Output.dump?(item, line) } ? Output::Dump.new(text) : text
      end
    end)

    def inspect = "#<view>"

    private

    def method_missing(name, *)
      hint = if @__store.agent.respond_to?(name, true)
               "the agent's methods are out of scope here; declare `state(:#{name}) { … }`"
             else
               Text.nearest(name, @__store.names + HELPERS)
             end
      ::Kernel.raise Pinecall::Error.new("unknown name `#{name}`").at(nil, hint)
    end

    def respond_to_missing?(*) = false
  end
end
