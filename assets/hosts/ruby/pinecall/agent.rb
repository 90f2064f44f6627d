# frozen_string_literal: true

module Pinecall
  # The class that an agent inherits from. Its fields live in a store, under a name that no agent would choose.
  class Agent
    # The store comes before `initialize`, as a subclass's own may not call `super`.
    def self.new(*args, **options)
      agent = allocate
      Cutline::Store.attach(agent, Cutline::Blueprint.new(self), nil)
      agent.__send__(:initialize, *args, **options)
      agent
    end

    def call = @__cutline.call || raise(Error, "this agent is not in a call")
    def call? = !@__cutline.call.nil?
    def state = Cutline::Reading.of(@__cutline)
    def say(...) = call.say(...)
    def reply(...) = call.reply(...)
    def knowledge = call.knowledge
    def collapse(sentence) = call.history.collapse(sentence)
    def remembers?(words) = call? && call.memory.holds?(words)
    def log(name, data = nil) = Cutline::Journal.log(:log, name, data)

    # Pinecall hands the call to a task until it has its answer. Only a model could hold that conversation.
    def ask(*, **)
      error = Cutline::NotPlayed.new("`ask` hands the call to a task, and tasks are not played here")
      raise error.at(nil, 'script this step with "result" and "set"')
    end

    # No earlier call is on record, so there is never a snapshot to give.
    def last(contact = nil) = Cutline::Journal.log(:last, contact)

    def on_call(*) = nil
    def on_memory(*) = nil
    def on_event(*) = nil
    def on_end(*) = nil

    # Ruby puts this in error messages, where the state, with its personal data, does not belong.
    def inspect = "#<#{self.class}>"

    extend Macros
  end
end
