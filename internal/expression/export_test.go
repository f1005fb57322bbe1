package expression

// NewMachineEvaluator returns an Evaluator that leaves the whole expression to expr's machine.
func (p *Program) NewMachineEvaluator() (*Evaluator, error) {
	return p.newEvaluator((*Evaluator).compileForMachine)
}
