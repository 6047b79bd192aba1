# Runs inside Godot 3: prints the clips of hero.glb as its importer made them.
extends SceneTree


func _init():
	var scene = load("res://hero.glb").instance()
	var player = scene.get_node("AnimationPlayer")
	var clips = {}
	for name in player.get_animation_list():
		var clip = player.get_animation(name)
		clips[name] = {"loops": clip.loop, "length": clip.length}
	print("RESULT ", to_json(clips))
	scene.free()
	quit()
