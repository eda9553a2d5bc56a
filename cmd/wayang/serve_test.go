package main

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/wayang/wayang/jdbc/sqldriver"
)

func TestServe(t *testing.T) {
	inFolder(t, map[string]string{"data/teas.csv": "name\nsencha\n"})
	call(t, "it's secret\n", "account", "ann", "--accounts", "accounts")
	if mode := lo.Must(os.Stat("accounts")).Mode(); mode != 0o600 {
		t.Error("the accounts file has the mode", mode)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	logs, stderr := io.Pipe()
	status := make(chan int)
	go func() {
		args := "serve --data data --accounts accounts --listen 127.0.0.1:0 --metrics 127.0.0.1:0 --log-format json"
		exit := execute(ctx, strings.Fields(args), nil, io.Discard, stderr)
		stderr.Close()
		status <- exit
	}()
	addresses := map[string]string{}
	for decoder := json.NewDecoder(logs); len(addresses) < 2; {
		var record struct{ Protocol, Address string }
		lo.Must0(decoder.Decode(&record))
		addresses[record.Protocol] = record.Address
	}
	go func() { _, _ = io.Copy(io.Discard, logs) }()

	db := lo.Must(sqldriver.Open("wayang://" + addresses["jdbc"] + "?user=ann&password=it's%20secret&connectTimeout=60000"))
	defer db.Close()
	var name string
	if err := db.QueryRow("SELECT name FROM teas").Scan(&name); name != "sencha" {
		t.Errorf("got %q, %v", name, err)
	}
	response := lo.Must(http.Get("http://" + addresses["metrics"] + "/metrics"))
	defer response.Body.Close()
	if metrics := string(lo.Must(io.ReadAll(response.Body))); !strings.Contains(metrics, "\nwayang_rows_total 1\n") {
		t.Error(metrics)
	}
	interrupt()
	if exit := <-status; exit != succeeded {
		t.Error("the exit status is", exit)
	}
}

func TestServeRefusesToStart(t *testing.T) {
	inFolder(t, map[string]string{"accounts": "ann:plain\n"})
	for args, want := range map[string]string{
		"--data nowhere": "nowhere", "--accounts accounts": "accounts:1", "--max-queries 0": "must be positive",
		"--tls-cert accounts": "tls-key", "--tls-cert accounts --tls-key accounts": "PEM",
		"--grants accounts": "grants need accounts", "--metrics 127.0.0.1:99999": "--metrics",
	} {
		if status, _, stderr := call(t, "", strings.Fields("serve --listen 127.0.0.1:0 "+args)...); status == succeeded || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d: %s", args, status, stderr)
		}
	}
}

func TestAccountPrintsALineWithoutAFile(t *testing.T) {
	if _, line, _ := call(t, "secret\n", "account", "ann"); !strings.HasPrefix(line, "ann:pbkdf2-sha256$") {
		t.Error(line)
	}
}

func TestGrantAndRevoke(t *testing.T) {
	inFolder(t, nil)
	for _, step := range [][2]string{
		{"grant ann", "no such file"},
		{"grant ann orders shop.*", "ann may read orders, shop.*\n"},
		{"grant * days", "* may read days\n"},
		{"revoke ann fs.orders", "ann may read shop.*, days\n"},
		{"revoke ann shop.orders", `no line of "ann" has the grant shop.orders`},
		{"revoke * days", "* may read nothing\n"},
	} {
		_, stdout, stderr := call(t, "", strings.Fields(step[0]+" --grants grants")...)
		if !strings.Contains(stdout+stderr, step[1]) {
			t.Errorf("%s: %s%s", step[0], stdout, stderr)
		}
	}
}
