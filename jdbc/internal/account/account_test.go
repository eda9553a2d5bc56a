package account

import (
	"crypto/sha1"
	"crypto/subtle"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"
	"github.com/xdg-go/scram"
)

func TestALineLetsItsUserIn(t *testing.T) {
	line := lo.Must(Line("ann", "sécret", true))
	set := lo.Must(NewSet(lo.Must(Parse("accounts", "# staff\n\n"+line+"\r\n")), nil))
	for _, password := range []string{"sécret", "secret", "sécret"} {
		if set.Find("ann").Verify(password) != (password == "sécret") || set.Find("bob").Verify(password) {
			t.Errorf("the wrong verdict on %q", password)
		}
		challenge, once := []byte("twenty bytes of salt"), sha1.Sum([]byte(password))
		twice := sha1.Sum(once[:])
		reply := sha1.Sum(append(challenge[:20:20], twice[:]...))
		subtle.XORBytes(reply[:], reply[:], once[:])
		if set.Find("ann").VerifyNative(challenge, reply[:]) != (password == "sécret") ||
			set.Find("bob").VerifyNative(challenge, reply[:]) {
			t.Errorf("the wrong verdict on the native reply for %q", password)
		}
	}
}

func TestBadFiles(t *testing.T) {
	good := "ann:pbkdf2-sha256$1$AA$" + strings.Repeat("A", 43)
	for text, want := range map[string]string{
		"# nobody\n":                         "accounts: it has no account",
		"\nhunter2":                          "accounts:2: an account is USER:HASH",
		"ann:hunter2":                        `accounts:1: account "ann": its password hash is malformed`,
		"ann:pbkdf2-sha256$v3$1$AA":          "needs a later release",
		"ann:pbkdf2-sha256$v2$1$AA$AA$AA$AA": "malformed",
		good + "$AA":                         "malformed",
		strings.Replace(good, "$1", "$0", 1): "malformed",
		good + "\n" + good:                   `accounts:2: account "ann" is there twice`,
	} {
		if _, err := Parse("accounts", text); err == nil || !strings.Contains(err.Error(), want) ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

// exchange returns the server's first message without its nonce, and whether both sides were satisfied.
func exchange(account *Account, password string) (challenge string, accepted bool) {
	client := lo.Must(scram.SHA256.NewClient("", password, "")).NewConversation()
	server := lo.Must(account.SCRAM())
	first := lo.Must(server.Step(lo.Must(client.Step(""))))
	final, _ := server.Step(lo.Must(client.Step(first)))
	_, _ = client.Step(final)
	_, challenge, _ = strings.Cut(first, ",")
	return challenge, server.Valid() && client.Valid()
}

func TestAnUnknownUserLooksLikeAKnownOneInSCRAM(t *testing.T) {
	hashes := map[string]string{"ann": lo.Must(Hash("ﬁne", false))}
	set, restarted := lo.Must(NewSet(hashes, nil)), lo.Must(NewSet(hashes, nil))
	known, accepted := exchange(set.Find("ann"), "fine") // SASLprep splits the ligature
	if _, guessed := exchange(set.Find("ann"), "guess"); !accepted || guessed {
		t.Errorf("the right password: %v; a wrong one: %v", accepted, guessed)
	}
	unknown, accepted := exchange(set.Find("bob"), "fine")
	again, _ := exchange(restarted.Find("bob"), "fine")
	other, _ := exchange(set.Find("cat"), "fine")
	if accepted || len(unknown) != len(known) || unknown != again || unknown == known || unknown == other {
		t.Errorf("accepted: %v; ann has %s, bob %s and then %s, and cat %s", accepted, known, unknown, again, other)
	}
}

func TestUnknownUsersHaveEveryKindOfAccount(t *testing.T) {
	key := strings.Repeat("A", 43)
	hashes := map[string]string{
		"ann": "pbkdf2-sha256$1$AA$" + key,
		"bob": "pbkdf2-sha256$v2$1$AA$" + key + "$" + key + "$AA$" + strings.Repeat("A", 27),
	}
	set, kinds := lo.Must(NewSet(hashes, nil)), map[[2]bool]int{}
	for i := range 100 {
		decoy := set.Find(strconv.Itoa(i))
		kinds[[2]bool{decoy.HasSCRAM(), decoy.HasNative()}]++
	}
	if old, current := kinds[[2]bool{false, false}], kinds[[2]bool{true, true}]; old+current != 100 || min(old, current) < 30 {
		t.Error(kinds)
	}
}
