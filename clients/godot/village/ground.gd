@tool
extends Node2D
## Grass, roads and trees. Nothing here matters to the brains.

const SIZE := Vector2(1152, 648)
const SQUARE := Vector2(576, 370)
const ROAD := Color("c2a878")
const ROAD_ENDS: Array[Vector2] = [
	Vector2(576, 180), Vector2(240, 200), Vector2(240, 500), Vector2(930, 230), Vector2(930, 490)
]


func _draw() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 5
	draw_rect(Rect2(Vector2.ZERO, SIZE), Color("6a9f52"))
	for i in 500:
		var tuft := Vector2(random.randf(), random.randf()) * SIZE
		draw_line(tuft, tuft + Vector2(1, -5), Color("5b8f47") if i % 9 else Color("f4efc2"), 2.0)
	for end in ROAD_ENDS:
		draw_line(SQUARE, end, ROAD, 24.0, true)
		draw_circle(end, 30.0, ROAD, true, -1.0, true)
	draw_circle(SQUARE, 84.0, ROAD, true, -1.0, true)
	for y in range(40, 680, 38):
		_draw_tree(Vector2(random.randf_range(-8, 26), y), random)
		_draw_tree(Vector2(SIZE.x - random.randf_range(-8, 26), y), random)
	for x in range(40, 1150, 42):
		_draw_tree(Vector2(x, SIZE.y - random.randf_range(-10, 14)), random)


func _draw_tree(at: Vector2, random: RandomNumberGenerator) -> void:
	var radius := random.randf_range(22, 32)
	var leaves := Color("2f6b3a").lightened(random.randf() * 0.1)
	draw_circle(at + Vector2(4, 5), radius, Color(0, 0, 0, 0.18))
	draw_circle(at, radius, leaves, true, -1.0, true)
	draw_circle(at - Vector2(5, 6), radius * 0.6, leaves.lightened(0.08), true, -1.0, true)
