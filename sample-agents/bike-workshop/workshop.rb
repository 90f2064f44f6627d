# frozen_string_literal: true

require "date"

# The workshop's records. They are made up and live in memory, so playing a call changes nothing anywhere.
module Workshop
  Rider = Struct.new(:name, :phone, :bike)

  RIDERS = [
    Rider.new("Inés Okafor", "+15550141", "green touring bike"),
    Rider.new("Tobias Lindqvist", "+15550177", "cargo bike")
  ].freeze

  TICKETS = { "+15550177" => { number: "T-208", work: "rear wheel rebuild", ready: false } }.freeze

  JOBS = {
    "puncture" => { label: "Puncture repair", price: 18, safety: false },
    "brakes" => { label: "Brake pads and adjustment", price: 42, safety: true },
    "gears" => { label: "Gear adjustment", price: 28, safety: false },
    "chain" => { label: "New chain", price: 39, safety: false },
    "wheel" => { label: "Wheel truing", price: 32, safety: true },
    "service" => { label: "Standard service", price: 95, safety: false }
  }.freeze

  FREE_TIMES = {
    "Tuesday" => %w[08:30 12:00 17:15],
    "Wednesday" => %w[09:00 16:30],
    "Thursday" => %w[08:00 10:30 13:00 18:15],
    "Friday" => %w[08:30 15:00]
  }.freeze

  module_function

  def rider(phone) = RIDERS.find { |each| each.phone.delete("^0-9") == phone.to_s.delete("^0-9") }
  def ticket(phone) = TICKETS[phone]
  def reference(slot) = "SS-#{slot[:date].delete('-')[4..]}-#{slot[:time].delete(':')}"

  def slots(weekday, after:)
    date = (1..7).map { |days| after + days }.find { |each| each.strftime("%A").casecmp?(weekday.strip) }
    raise ArgumentError, "Give a weekday, such as Tuesday." unless date

    FREE_TIMES.fetch(date.strftime("%A"), []).map do |time|
      { date: date.iso8601, day: date.strftime("%A %-d %B"), time: }
    end
  end
end
