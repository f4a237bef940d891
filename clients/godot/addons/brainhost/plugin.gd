@tool
extends EditorPlugin
## Adds the Brainhost autoload, and lists the addon's settings in Project Settings.

const _Settings := preload("internal/settings.gd")


func _enter_tree() -> void:
	_Settings.register()


func _enable_plugin() -> void:
	if not ProjectSettings.has_setting("autoload/Brainhost"):
		var folder: String = get_script().resource_path.get_base_dir()
		add_autoload_singleton("Brainhost", folder.path_join("brainhost.gd"))


func _disable_plugin() -> void:
	remove_autoload_singleton("Brainhost")
