package laketest

import (
	"bufio"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/wayang/wayang"
)

//go:embed peer.py
var peerScript string

// Peer is another program that reads and writes tables. It runs one statement for each line that it is sent.
type Peer struct {
	User
	Folder string // a new one, which is the program's last argument

	input   io.Writer
	answers *bufio.Reader
	log     string
}

// StartPython starts a peer that runs Python, and has the names that peer.py defines.
func (u User) StartPython() *Peer { return u.StartPeer(u.Engine("LAKES"), "-c", peerScript) }

// StartPeer starts a program that answers each line with ok, or with a line that says what failed.
func (u User) StartPeer(program string, args ...string) *Peer {
	p := &Peer{User: u, Folder: u.TempDir(), log: filepath.Join(u.TempDir(), "log")}
	command := exec.Command(program, append(args, p.Folder)...)
	command.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "LC_ALL=C.UTF-8", "AWS_EC2_METADATA_DISABLED=true")
	log, err := os.Create(p.log)
	u.Check(err)
	command.Stderr = log
	input, err := command.StdinPipe()
	u.Check(err)
	output, err := command.StdoutPipe()
	u.Check(err)
	u.Check(command.Start())
	u.Cleanup(func() {
		u.Check(input.Close())
		_ = command.Wait() // a failure has shown in an answer
		u.Check(log.Close())
	})
	p.input, p.answers = input, bufio.NewReader(output)
	return p
}

// As returns the peer for the user of a subtest.
func (p Peer) As(u User) *Peer {
	p.User = u
	return &p
}

// TryDo sends statements, each on one line, until one fails. A line that starts with two tabs continues the one before.
func (p *Peer) TryDo(script string, args ...any) error {
	script = strings.ReplaceAll(strings.TrimSpace(fmt.Sprintf(script, args...)), "\n\t\t", " ")
	for statement := range strings.Lines(script) {
		_, _ = fmt.Fprintln(p.input, strings.TrimSpace(statement)) // if the peer has ended, no answer comes
		answer, err := p.answers.ReadString('\n')
		if err != nil {
			log, _ := os.ReadFile(p.log)
			return fmt.Errorf("the peer has ended: %s", log)
		}
		if answer != "ok\n" {
			return fmt.Errorf("%s\n%s", statement, answer)
		}
	}
	return nil
}

// Do is [Peer.TryDo] for statements that must succeed.
func (p *Peer) Do(script string, args ...any) {
	p.Helper()
	p.Check(p.TryDo(script, args...))
}

// Open makes t in Python stand for a table, as a Delta or an Iceberg of peer.py.
func (p *Peer) Open(table Table) {
	p.Helper()
	if table.Format == "delta" {
		p.Do("t = Delta(%q)", table.Path)
	} else {
		p.Do("t = Iceberg(%q, %q, %q)", table.Path, strings.TrimPrefix(table.Catalog, "iceberg+"), table.Name)
	}
}

// Read returns the rows of a table of pyarrow's, which a Python expression gives. They last until the next call.
func (p *Peer) Read(expression string, args ...any) *wayang.Table {
	p.Helper()
	file := filepath.Join(p.Folder, "read.parquet")
	p.Do("pq.write_table(%s, %q)", fmt.Sprintf(expression, args...), file)
	return p.Wayang.Read(file)
}
