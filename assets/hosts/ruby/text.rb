# frozen_string_literal: true

module Cutline
  # Strings, whatever bytes they came as.
  module Text
    UNLABELLED = [Encoding::BINARY, Encoding::US_ASCII, Encoding::UTF_8].freeze

    module_function

    def utf8(text)
      return text if text.encoding == Encoding::UTF_8 && text.valid_encoding?
      return text.dup.force_encoding(Encoding::UTF_8).scrub if UNLABELLED.include?(text.encoding)

      text.encode(Encoding::UTF_8, invalid: :replace, undef: :replace)
    rescue EncodingError
      utf8(text.b)
    end

    # A form that compares equal whatever the case and the Unicode form.
    def fold(text)
      return text.downcase if text.ascii_only?

      utf8(text).unicode_normalize(:nfd).downcase(:fold).unicode_normalize(:nfc)
    end

    def clip(text, length)
      text.length > length ? "#{text[0, length]}…" : text
    end

    def kebab(name)
      name.gsub(/(?<=[[:lower:]\d])(?=[[:upper:]])|(?<=[[:upper:]])(?=[[:upper:]][[:lower:]])|_/, "-").downcase
    end

    # A hint that names the likeliest of the known names, or nil if there are none.
    def nearest(name, known)
      name = clip(name.to_s, 60)
      best = known.map(&:to_s).min_by do |other|
        [DidYouMean::Levenshtein.distance(name, other).fdiv([name.length, other.length].max),
         -DidYouMean::JaroWinkler.distance(name, other)]
      end
      "the nearest known name is `#{best}`" if best
    end
  end
end
