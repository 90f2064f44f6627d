# frozen_string_literal: true

require "pinecall"

# You take orders for a café.
class Cafe < Pinecall::Agent
  stage :ask, :tell
  state :code, "none", visibility: :pii
  state(:known) { code != "none" }

  # Finds an order.
  tool stage: :ask, pii: [:code]
  def find(code:)
    self.code = code
    self.stage = :tell
    { ready: true }
  end

  # Ends the call.
  tool when: -> { known }
  def finish = collapse("It was found.")
end
