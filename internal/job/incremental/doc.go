// Package incremental makes a job read only the rows that are new since its last run.
//
// A load is one incremental step, or one group of a topic. Its position says how far it has read its source. Each
// output that the load feeds stores a position of its own, in the commit of its rows:
//
//	run 1, killed between the commits    mart: P1    lake: P0
//	run 2 reads P1..P2 for the mart,
//	and P0..P2 for the lake              mart: P2    lake: P2
//
// So no kill can separate rows from their position, and there is nothing to recover. An output that is behind gets its
// own copy of the steps that lead to it. A commit fails if the output's position is not the one that the run started
// from, so two runs cannot both advance.
//
// A step first compiles to a marker that passes every row ([Steps.Mark]). Once the job's outputs are known, [Find] reads
// their positions, and [Loads.Advance] asks each source for its next position and replaces the markers. Every source
// settles that position before the job reads a row, and gives exactly the rows between the two positions.
package incremental
