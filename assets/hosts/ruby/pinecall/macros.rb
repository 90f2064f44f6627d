# frozen_string_literal: true

module Pinecall
  # What an agent's class body can say.
  module Macros
    # Settings that do not bear on the prompt.
    IGNORED = %i[
      phone whatsapp web panel language voice llm realtime stt judge greeting hangup turn says hears docs memory
      record hold widget judges personas takes tasks scenes timezone bases
    ].freeze

    IGNORED.each { |name| define_method(name) { |*| nil } }

    def stage(*names) = Cutline::Declarations.of(self).add_stages(names.flatten.map(&:to_sym))
    def tool(**options) = Cutline::Declarations.of(self).expect_tool(options)
    def accepts(*names, **) = Cutline::Declarations.of(self).events.concat(names.flatten.map(&:to_s))
    def slug(name = nil) = Cutline::Declarations.of(self).setting(:slug, name&.to_s)
    def doc(text = nil) = Cutline::Declarations.of(self).setting(:doc, text&.to_s)
    def channel_rules(rules = nil) = Cutline::Declarations.of(self).setting(:channel_rules, rules)

    def state(name, default = nil, **options, &derive)
      Cutline::Declarations.of(self).add_field(name, default, options, derive)
    end

    def view(path = nil, template: nil)
      Cutline.refuse("`view` takes a path or `template:`, and not both") if path.nil? == template.nil?
      Cutline::Declarations.of(self).setting(:view, { path:, template: })
    end

    def knowledge(page = nil, path: page, text: nil, **)
      Cutline::Declarations.of(self).setting(:knowledge, ({ path:, text: } if path || text))
    end

    private

    def inherited(subclass)
      super
      Cutline::Declarations.of(subclass)
    end

    def method_added(name)
      super
      Cutline::Declarations.of(self).method_defined(name) unless equal?(Agent)
    end

    # The SDK keeps growing, so a class body may say more than cutline knows. Later, an unknown name is a mistake.
    def method_missing(name, *)
      return super if Cutline::Declarations.closed?

      Cutline::Journal.unknown_api(name, Cutline::Text.nearest(name, Macros.public_instance_methods))
    end

    def respond_to_missing?(*) = false
  end
end
