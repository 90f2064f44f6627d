# frozen_string_literal: true

module Cutline
  # One agent's fields, and which of them were assigned.
  class Store
    VARIABLE = :@__cutline

    def self.attach(agent, blueprint, call) = agent.instance_variable_set(VARIABLE, new(agent, blueprint, call))

    attr_reader :agent, :values
    attr_accessor :call

    def initialize(agent, blueprint, call)
      @agent = agent
      @fields = blueprint.fields
      @staged = !blueprint.stages.nil?
      @call = call
      @values = @fields.values.reject(&:derive).to_h { |field| [field.name, opening_value(field.default)] }
      @assigned = Set.new
      @writable = true
    end

    def names = @fields.keys

    def read(name)
      derive = @fields.fetch(name).derive or return values[name]
      derive.arity.zero? ? agent.instance_exec(&derive) : agent.instance_exec(Reading.of(self), &derive)
    end

    def write(name, value)
      raise Pinecall::UnauthoredWrite, "`#{name}` was assigned outside a tool or a hook" unless @writable

      value = value.to_sym if @staged && name == :stage && value.is_a?(String)
      @assigned << name unless same?(values[name], value)
      values[name] = value
    end

    def seal
      @writable = false
      @assigned.clear
    end

    def writing
      @writable = true
      yield
    ensure
      @writable = false
    end

    def take_assigned = @assigned.to_a.tap { @assigned.clear }

    def to_json_values(derived: true)
      names.to_h { |name| [name, Plain.of(derived ? read_or_nil(name) : values[name])] }
    end

    private

    def opening_value(default)
      case default
      when Proc then default.call
      when Array, Hash, String then default.dup
      else default
      end
    end

    # Values that are nested very deep, or have an odd `==`, count as changed.
    def same?(old, new)
      old == new
    rescue StandardError, SystemStackError
      false
    end

    def read_or_nil(name)
      read(name)
    rescue StandardError, ScriptError, SystemStackError, SystemExit
      nil
    end
  end
end
