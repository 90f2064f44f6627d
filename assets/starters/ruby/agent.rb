# frozen_string_literal: true

require "pinecall"

# You answer for a small business while its owner is busy. You take a message and promise nothing else.
class Receptionist < Pinecall::Agent
  stage :greet, :listen, :done

  state :name, visibility: :pii
  state :message

  # Notes who is calling.
  tool stage: :greet, pii: [:name]
  def note_name(name:)
    self.name = name
    self.stage = :listen
    "Noted."
  end

  # Leaves the caller's message for the owner.
  tool stage: :listen
  def leave_message(message:)
    self.message = message
    self.stage = :done
    "The owner will see it today."
  end
end
