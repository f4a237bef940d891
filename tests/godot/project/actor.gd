extends Node
## An entity's node that writes what it is told into the puppet's events.

@export var hunger := 0.0
var money := 10
var price := 2.0
var awake := true
var stance := 0
var speed := 0.0
var mood := 0
var home: Node
var anything: Variant = 1.0
## name -> the latest run of that name.
var runs := {}


func _ready() -> void:
	$Brain.started.connect(_on_started)
	$Brain.stopped.connect(_on_stopped)


func _on_started(run: BrainRun) -> void:
	runs[run.name] = run
	var target := " %s" % run.target.name if run.target else ""
	Puppet.events.append("+%s %s%s" % [name, run.name, target])


func _on_stopped(run: BrainRun) -> void:
	Puppet.events.append("-%s %s" % [name, run.name])
