# frozen_string_literal: true

module Pinecall
  # The simulated call. Its verbs reach nobody: each is written to the step's log and answered at once.
  class Call
    # Someone on the call.
    Participant = Struct.new(:identity, :kind) do
      alias_method :id, :identity

      def mute = Cutline::Journal.log(:mute, identity)
      def remove = Cutline::Journal.log(:remove, identity)
    end

    # Who is on the call.
    Room = Struct.new(:participants) do
      def caller = participants.first
      def get(identity) = participants.find { |each| each.identity == identity }
      def has?(identity) = !get(identity).nil?
      alias_method :has, :has?
    end

    # The turns so far, and the latest summary.
    class History
      attr_reader :turns, :summary

      def initialize
        @turns = []
      end

      def length = turns.length
      def last = turns.last

      def collapse(sentence)
        @summary = Cutline::Text.utf8(sentence.to_s)
        Cutline::Journal.collapse(summary)
        nil
      end
    end

    # The knowledge base, which answers every query with the chunks of the latest search step.
    class Knowledge
      attr_writer :chunks

      def search(query, **options)
        Cutline::Journal.log(:search, query)
        chunks = Cutline::Record.from_json(@chunks || [])
        options[:k] ? chunks.first(options[:k]) : chunks
      end
    end

    # What the latest recall step brought. The SDK forgets earlier ones.
    class Memory
      def initialize
        @facts = []
      end

      def recall(facts) = @facts = facts.map { |fact| Cutline::Text.fold(fact) }

      def holds?(words)
        wanted = Cutline::Text.fold(words.to_s).strip
        !wanted.empty? && @facts.any? { |fact| fact.include?(wanted) }
      end
    end

    attr_accessor :channel, :medium, :page_claim, :own_claim
    attr_reader :from, :contact, :metadata, :shared, :today, :resumed, :history, :room, :knowledge, :memory

    def initialize(facts)
      facts = Cutline::JsonHash.from_json(facts)
      @channel, @medium, @from, @today, @resumed = facts.values_at(:channel, :medium, :from, :today, :resumed)
      @contact = facts[:contact_id]
      @contact_details = facts[:contact] if facts[:contact].is_a?(Hash)
      @metadata = facts[:metadata] || Cutline::JsonHash.new
      @shared = facts[:shared] || Cutline::JsonHash.new
      @room = Room.new([Participant.new(@from || "caller", "caller")])
      @history = History.new
      @knowledge = Knowledge.new
      @memory = Memory.new
    end

    def id = "simulated-call"
    def direction = "inbound"
    def claimed = page_claim || own_claim
    def turns = history.turns
    def last_turn = history.last
    def participants = room.participants
    def participant(identity) = room.get(identity) || Participant.new(identity, "guest")
    def inspect = "#<call #{channel}/#{medium}>"

    %i[to handed instruction asking].each { |name| define_method(name) { nil } }

    { true => %i[say reply],
      nil => %i[hangup hold unhold dtmf callback opt_out send_to invite handoff ask show] }.each do |answer, verbs|
      verbs.each do |verb|
        define_method(verb) do |*details|
          Cutline::Journal.log(verb, *details)
          answer
        end
      end
    end

    # With what else the call file says about the contact, such as a name.
    def caller = @contact_details ? Cutline::Record[room.caller.to_h].merge(@contact_details) : room.caller

    def claim(code)
      self.own_claim = code.to_s
      Cutline::Journal.log(:claim, code)
    end

    def transfer(to, mode: "cold", **)
      Cutline::Journal.log(:transfer, to)
      spoken = medium == "voice"
      Cutline::Record[to:, mode:, ok: spoken, error: ("a written call cannot be transferred" unless spoken)]
    end

    def attention(reason, **)
      Cutline::Journal.log(:attention, reason)
      Cutline::Record[ok: true, by: "supervisor", error: nil]
    end
  end
end
