package review

// minHalved is the weight below which a file's diff is not cut further. The rest of a request outweighs it.
const minHalved = 4 << 10

// HalveGroup divides a group that is too large for a model: several files into two groups of
// like weight, and a single one into parts. A group that cannot be divided comes back alone.
func HalveGroup(group []File) [][]File {
	total := 0
	for _, f := range group {
		total += diffWeight(f.Diff)
	}
	if len(group) > 1 {
		n, weight := 1, diffWeight(group[0].Diff)
		for ; n < len(group)-1 && 2*weight+diffWeight(group[n].Diff) < total; n++ {
			weight += diffWeight(group[n].Diff)
		}
		return [][]File{group[:n], group[n:]}
	}
	if total < minHalved {
		return [][]File{group}
	}
	// The budget is over a half, since hunks seldom end in the middle. The parts are numbered as if all others were cut alike.
	whole := group[0]
	parts := splitFile(whole, total*3/5+hunkReserve)
	groups := make([][]File, len(parts))
	for i, part := range parts {
		part.Part, part.Parts = max(whole.Part-1, 0)*len(parts)+i+1, max(whole.Parts, 1)*len(parts)
		groups[i] = []File{part}
	}
	return groups
}
