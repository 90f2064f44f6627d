# frozen_string_literal: true

require "pinecall"
require_relative "workshop"

# You answer for Spoke & Sprocket, a bicycle repair workshop on Tanner's Wharf. You price repairs, book drop-offs
# and tell riders how their bike is coming along. Be brief and practical, and never guess at a price.
class BikeWorkshop < Pinecall::Agent
  language "en"
  accepts :repair_finished, from: [:app]

  stage :identify, :diagnose, :schedule, :done

  state :rider, visibility: :pii
  state :ticket
  state :jobs, []
  state :slots, []
  state :held
  state :booking

  state(:estimate) { jobs.sum { |job| job[:price] } }
  state(:unsafe) { jobs.any? { |job| job[:safety] } }

  def on_call(call)
    known = Workshop.rider(call.from)
    welcome(known) if known
  end

  def on_event(_name, data, _meta)
    self.ticket = ticket.to_h.merge(ready: true) if ticket && ticket[:number] == data[:ticket]
  end

  # Looks a rider up by the phone number that they gave the workshop.
  tool stage: :identify, pii: [:phone]
  def find_rider(phone:)
    known = Workshop.rider(phone) or raise Pinecall::ToolFailed, "Nobody is on file under that number."
    welcome(known)
    { name: rider[:name], bike: rider[:bike] }
  end

  # Puts a new rider on file, with the bike that they want repaired.
  tool stage: :identify, pii: %i[name phone]
  def register_rider(name:, phone:, bike:)
    welcome(Workshop::Rider.new(name, phone, bike))
    "Registered."
  end

  # Tells how far the mechanics are with the bike that is in the workshop.
  tool when: -> { !ticket.nil? }
  def repair_status
    { ticket: ticket[:number], work: ticket[:work], ready: ticket[:ready] }
  end

  # Adds one job to the estimate and gives its price.
  tool stage: %i[diagnose schedule], params: { job: { type: "string", enum: Workshop::JOBS.keys } }
  def add_job(job:)
    found = Workshop::JOBS[job] or raise Pinecall::ToolFailed, "That job is not on the price list."
    self.jobs = jobs | [found]
    { job: found[:label], price: found[:price], estimate: }
  end

  # Lists the drop-off times that are free on a weekday.
  tool stage: %i[diagnose schedule], when: -> { jobs.any? }, preview: 4
  def free_slots(day:)
    self.slots = Workshop.slots(day, after: Date.parse(call.today))
    self.held = nil
    self.stage = :schedule
    slots
  end

  # Holds one of the listed times while the rider decides.
  tool stage: :schedule, when: -> { slots.any? }
  def hold_slot(time:)
    slot = slots.find { |each| each[:time] == time } or raise Pinecall::ToolFailed, "That time was not listed."
    self.held = slot
  end

  # Books the held drop-off. Use it only after a clear yes.
  tool stage: :schedule, when: -> { !held.nil? }, params: { loan_bike: TrueClass },
       confirm: "You are booked in, under {{result.reference}}."
  def book_drop_off(loan_bike: false)
    self.booking = { reference: Workshop.reference(held), day: held[:day], time: held[:time], loan_bike: }
    self.stage = :done
    collapse "The rider agreed to an estimate of $#{estimate} and booked a drop-off for #{held[:day]}."
    booking
  end

  private

  def welcome(known)
    self.rider = known
    self.ticket = Workshop.ticket(known.phone)
    self.stage = :diagnose
  end
end
