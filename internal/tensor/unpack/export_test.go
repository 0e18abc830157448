package unpack

func (l *Levels) HasKernel() bool { return l.kind != irregular }
