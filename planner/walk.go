package planner

// WalkAll calls visit for every step of the plan and of the skills that it calls, each
// once, with the plan that the step is in. The first is the root.
func (p *Plan) WalkAll(visit func(within *Plan, step *Step)) {
	seen := map[*Plan]bool{p: true}
	for queue := []*Plan{p}; len(queue) > 0; queue = queue[1:] {
		queue[0].Root.Walk(func(step *Step) {
			if visit(queue[0], step); step.Callee != nil && !seen[step.Callee] {
				seen[step.Callee], queue = true, append(queue, step.Callee)
			}
		})
	}
}
