# frozen_string_literal: true

module Cutline
  # An agent class as a whole: its own declarations over its parents'.
  class Blueprint
    HOOKS = %w[call memory event end].freeze

    # Runs the file and takes the last agent class that it defines, or failing that the last one that it requires.
    def self.load(file)
      Journal.file(file)
      require_file(file)
      Declarations.close
      classes = Declarations.all.select(&:place)
      chosen = classes.reverse.find { |each| File.identical?(each.place.file, file) } || classes.last
      Cutline.refuse("no class here inherits from Pinecall::Agent", Place.new(file)) unless chosen
      new(chosen.agent_class)
    end

    # `require` keeps a helper that requires the agent back from running it twice, but takes only `.rb`.
    def self.require_file(file) = file.end_with?(".rb") ? require(file) : Kernel.load(file)
    private_class_method :require_file

    attr_reader :agent_class, :lineage, :fields, :tools, :stages

    def initialize(agent_class)
      @agent_class = agent_class
      @lineage = agent_class.ancestors.grep(Class).select { _1 < Pinecall::Agent }.map { Declarations.of(_1) }
      @fields = lineage.reverse.map(&:fields).reduce({}, :merge)
      @tools = lineage.map(&:tools).reduce({}) { |own, inherited| own.merge(inherited) { |_, first, _| first } }
      @stages = lineage.filter_map(&:stages).first
      tools.each_value { |tool| tool.check_stages(self) }
    end

    def place = lineage.first.place

    def describe(root)
      { name: lineage.first.name, doc: lineage.lazy.filter_map(&:doc).first.to_s, knowledge: knowledge(root),
        fields: fields.values.map { |field| { name: field.name, derived: !field.derive.nil?, pii: field.pii } },
        tools: tools.values.map(&:describe), hooks:, events: lineage.flat_map(&:events).uniq }
    end

    # As the class declares them. cutline picks the note for the channel.
    def channel_rules
      rules = setting(:channel_rules)&.value
      case rules
      when String, Hash, false then Plain.of(rules)
      else true
      end
    end

    private

    def setting(name) = lineage.filter_map { |declared| declared.settings[name] }.first
    def hooks = HOOKS.reject { |hook| agent_class.instance_method("on_#{hook}").owner == Pinecall::Agent }

    # A relative path is looked for beside the class, then from the project's root.
    def knowledge(root)
      declared = setting(:knowledge) or return
      path, text = declared.value.values_at(:path, :text)
      { path: path && locate(path, [declared.place&.folder, root].compact), text: text&.to_s }
    end

    def locate(path, folders)
      paths = folders.map { |folder| File.absolute_path(path, folder) }
      paths.find { |each| File.exist?(each) } || paths.first
    end
  end
end
