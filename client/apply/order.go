package apply

import "slices"

// dependenciesFirst returns roots and all that they need, each after its needs
// and otherwise in the order given. Each loop ends with the node that it starts with.
func dependenciesFirst[K comparable](roots []K, needs func(K) []K) (ordered []K, loops [][]K) {
	const visiting, visited = 1, 2
	state := map[K]int{}
	var path []K
	var visit func(K)
	visit = func(node K) {
		switch state[node] {
		case visiting:
			loops = append(loops, append(slices.Clone(path[slices.Index(path, node):]), node))
		case visited:
		default:
			state[node], path = visiting, append(path, node)
			for _, need := range needs(node) {
				visit(need)
			}
			state[node], path = visited, path[:len(path)-1]
			ordered = append(ordered, node)
		}
	}
	for _, root := range roots {
		visit(root)
	}
	return ordered, loops
}
