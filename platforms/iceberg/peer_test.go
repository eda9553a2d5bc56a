package iceberg_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// peer is another program that reads and writes tables. It runs one statement for each line that it is sent.
type peer struct {
	user
	folder  string
	input   io.Writer
	answers *bufio.Reader
	log     string
}

// startPeer gives the program a new folder as its last argument.
func (u user) startPeer(program string, args ...string) *peer {
	p := &peer{user: u, folder: u.TempDir(), log: filepath.Join(u.TempDir(), "log")}
	command := exec.Command(program, append(args, p.folder)...)
	command.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "LC_ALL=C.UTF-8")
	log, err := os.Create(p.log)
	u.check(err)
	command.Stderr = log
	input, err := command.StdinPipe()
	u.check(err)
	output, err := command.StdoutPipe()
	u.check(err)
	u.check(command.Start())
	u.Cleanup(func() {
		u.check(input.Close())
		_ = command.Wait() // a failure has shown in an answer
		u.check(log.Close())
	})
	p.input, p.answers = input, bufio.NewReader(output)
	return p
}

// as returns the peer for a subtest.
func (p peer) as(u user) *peer {
	p.user = u
	return &p
}

// run sends statements, each on one line. An indented line continues the one before.
func (p *peer) run(script string, args ...any) {
	p.Helper()
	script = strings.ReplaceAll(strings.TrimSpace(fmt.Sprintf(script, args...)), "\n\t\t", " ")
	for statement := range strings.Lines(script) {
		_, err := fmt.Fprintln(p.input, strings.TrimSpace(statement))
		p.check(err)
		answer, err := p.answers.ReadString('\n')
		if err != nil {
			p.Fatalf("the peer has ended: %s", p.readFile(p.log))
		}
		if answer != "ok\n" {
			p.Fatalf("%s\n%s", statement, answer)
		}
	}
}
