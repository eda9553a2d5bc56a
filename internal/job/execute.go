package job

import (
	"sync"
	"time"

	"github.com/wayang/wayang/internal/base/guard"
	"github.com/wayang/wayang/internal/job/executor"
	"github.com/wayang/wayang/internal/storage/files"
	"github.com/wayang/wayang/operators"
)

func (p *planned) execute() error {
	if err := p.runExplains(); err != nil {
		return err
	}
	if err := p.admit(); err != nil {
		return err
	}
	p.announceSampling()
	queues, err := p.beginQueues()
	if err != nil {
		return err
	}
	p.execution = executor.New(p.plan, p.env.Memory, p.env.SpillDir)
	p.execution.Share(&p.snapshots, p.readsGuesses())
	p.execution.Log(&p.commits)
	if p.beforeCommit != nil {
		p.commits.Before = func() error { return p.beforeCommit(p) }
	}
	stop := p.reportProgress()
	if p.purpose == toTry {
		err = p.execution.Try(p.ctx, isGatherer)
	} else {
		err = p.execution.Run(p.ctx)
	}
	stop()
	p.snapshots.Yield(p.ctx)
	for i := 0; i < len(p.finishers) && err == nil; i++ {
		err = p.finishers[i]()
	}
	if err == nil && p.savesLoads {
		err = p.loads.Save(p.ctx)
	}
	if err != nil {
		return err
	}
	p.remember()
	if err := p.awaitDelivery(queues); err != nil {
		return err
	}
	return queues.acknowledge(p.ctx)
}

// readsGuesses reports whether the plan reads a file whose rows may contradict what was guessed from a sample of it.
func (p *planned) readsGuesses() bool {
	for _, stage := range p.plan.Stages {
		for _, n := range operators.PostOrder(stage.Root) {
			if scan, ok := n.(*operators.Scan); ok && files.Guessed(scan.Table) {
				return true
			}
		}
	}
	return false
}

func (p *planned) reportProgress() (stop func()) {
	const interval = 200 * time.Millisecond
	if p.env.Progress == nil {
		return func() {}
	}
	done := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		var panicked error // a fault in the report ends the reports, not the job
		defer guard.Recover(&panicked)
		for ticks := time.Tick(interval); ; {
			select {
			case <-done:
				return
			case <-ticks:
				if plan, err := p.describe(); err == nil {
					p.env.Progress(plan)
				}
			}
		}
	})
	return func() {
		close(done)
		reporter.Wait()
	}
}

// consumedInput reports whether the job may have taken rows that a second attempt would not get, as from an iterator.
func (p *planned) consumedInput() bool {
	if p == nil || p.execution == nil {
		return false
	}
	for _, stage := range p.plan.Stages {
		for _, node := range operators.PostOrder(stage.Root) {
			if scan, ok := node.(*operators.Scan); ok && scan.Table.ReadsOnce() {
				return true
			}
		}
	}
	return false
}

// delivered reports whether rows have left the job for good.
func (p *planned) delivered() bool {
	if p == nil || p.execution == nil {
		return false
	}
	for _, progress := range p.execution.Progress() {
		for _, output := range progress.Stage.Outputs {
			switch output.Handle.(type) {
			case *checkSink, *rowCount, Gatherer:
			default:
				if progress.Rows > 0 {
					return true
				}
			}
		}
	}
	return false
}
