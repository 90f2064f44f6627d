# frozen_string_literal: true

module Cutline
  # Finds an agent's view: the one that its class declares or keeps beside it, else its parent's.
  class ViewFinder
    def initialize(blueprint, file, slug)
      @blueprint = blueprint
      @file = file
      @slug = slug
    end

    # A Template, or nil where the agent has no view.
    def find
      check_slug
      found = @blueprint.lineage.select(&:place).lazy.filter_map { |declared| view_of(declared) }.first
      return found if found

      path = default_paths(@blueprint.lineage.first).first
      Journal.notice("no-view", "the view is empty, as there is no file #{path}", @blueprint.place)
      nil
    end

    private

    # Only under `agents/` does the folder fix the slug; the oldest projects keep one agent in a folder of any name.
    def check_slug
      declared = @blueprint.lineage.first.settings[:slug] or return
      return if File.basename(File.dirname(@file, 2)) != "agents" || Text.fold(declared.value) == Text.fold(@slug)

      Cutline.refuse("the slug `#{declared.value}` is not the folder's name, `#{@slug}`", declared.place)
    end

    def view_of(declared)
      setting = declared.settings[:view]
      return declared_view(setting.place, **setting.value) if setting

      path = default_paths(declared).find { |each| there?(each) }
      Template.read(path) if path
    end

    def declared_view(place, path:, template:)
      return Template.inline(template, place) if template

      path = Text.utf8(File.absolute_path(path, place.folder))
      Cutline.refuse("there is no view at #{path}", place) unless there?(path)
      Template.read(path)
    end

    # A place that is empty now is watched too, for the day the view is written.
    def there?(path)
      Journal.view(path)
      File.file?(path)
    end

    def default_paths(declared)
      folder = declared.place.folder
      slugs(declared, folder).map { |slug| File.join(folder, "views", "#{slug}.erb") }
    end

    def slugs(declared, folder)
      folders = [folder, File.realpath(folder)].map { |path| Text.utf8(File.basename(path)) }
      folders.unshift(@slug) if declared.equal?(@blueprint.lineage.first)
      names = [declared.settings[:slug]&.value, *folders, *[*folders, declared.name].map { Text.kebab(_1) }].compact
      names.flat_map { |name| [name, name.unicode_normalize(:nfc), name.unicode_normalize(:nfd)] }.uniq
    end
  end
end
