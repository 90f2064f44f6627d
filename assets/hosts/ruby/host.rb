# frozen_string_literal: true

# cutline's Ruby host. docs/host-protocol.md says what it answers.
module Cutline
  # Loaded once, before any fork: what the host uses, then what most agents ask for.
  LIBRARIES = %w[date did_you_mean erb ripper unicode_normalize/normalize set time].freeze

  PARTS = %w[
    text place journal sources requires outline json_hash record plain clock watchdog fault network
    pinecall pinecall/call pinecall/macros pinecall/agent
    view/output view/compiler view/template view/scope view/finder
    declarations tool blueprint store snapshot field_types instance play server
  ].freeze

  # The parts get relative names, which is how a backtrace tells them from the user's files.
  def self.assemble(sources)
    LIBRARIES.each { |library| require library }
    PARTS.each { |part| TOPLEVEL_BINDING.eval(sources.fetch("#{part}.rb"), "cutline/#{part}.rb") }
    [Sources, Requires, Clock, Network].each(&:install)
  end
end
