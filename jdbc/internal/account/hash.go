package account

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"strconv"
	"strings"

	"github.com/xdg-go/scram"
)

// Each hash states its own version, so that a line can be pasted into any file of accounts:
//
//	pbkdf2-sha256$ITERATIONS$SALT$KEY                              version 1
//	pbkdf2-sha256$v2$ITERATIONS$SALT$STOREDKEY$SERVERKEY$NOISE     version 2, a SCRAM-SHA-256 verifier
//
// Either may end in $NATIVE, which mysql_native_password is checked against. Decoys are derived from the text of the
// hashes, and SCRAM tells the salt to anyone. Without the random NOISE, a stranger could test passwords offline
// against a decoy.
const (
	scheme, tagOfVersion2 = "pbkdf2-sha256", "v2"
	currentVersion        = 2

	iterations    = 100_000 // the most that pgjdbc and node-postgres accept
	maxIterations = 10_000_000
	saltBytes     = 16
)

var encoding = base64.RawStdEncoding

// These errors quote nothing, since what stands in a hash's place may be the password.
var (
	errMalformed    = errors.New("its password hash is malformed; make one with wayang account")
	errLaterVersion = errors.New("its password hash has a version that needs a later release of Wayang")
	errNoSCRAM      = errors.New("the account has no SCRAM verifier")
)

// hash is what is kept in place of a password.
type hash struct {
	version, iterations          int
	salt, key, serverKey, native []byte
}

// Hash returns what is kept in place of a password. With native set, it also holds what MySQL's
// mysql_native_password needs, which has no salt and is far quicker to guess from.
func Hash(password string, native bool) (string, error) {
	if password == "" {
		return "", errors.New("the password is empty")
	}
	h := hash{version: currentVersion, iterations: iterations, salt: randomBytes(saltBytes)}
	key, serverKey, err := h.keys(password)
	if err != nil {
		return "", err
	}
	fields := [][]byte{h.salt, key, serverKey, randomBytes(saltBytes)}
	if native {
		once := sha1.Sum([]byte(password))
		twice := sha1.Sum(once[:])
		fields = append(fields, twice[:])
	}
	parts := []string{scheme, tagOfVersion2, strconv.Itoa(iterations)}
	for _, field := range fields {
		parts = append(parts, encoding.EncodeToString(field))
	}
	return strings.Join(parts, "$"), nil
}

func randomBytes(count int) []byte {
	random := make([]byte, count)
	rand.Read(random)
	return random
}

// keys derives from a password what the hash stores.
func (h hash) keys(password string) (key, serverKey []byte, err error) {
	if h.version == 1 {
		key, err = pbkdf2.Key(sha256.New, password, h.salt, h.iterations, sha256.Size)
		return key, nil, err
	}
	client, err := scram.SHA256.NewClient("", password, "")
	if err != nil { // PostgreSQL's clients send a password as it is if SASLprep refuses it
		client, err = scram.SHA256.NewClientUnprepped("", password, "")
	}
	if err != nil {
		return nil, nil, err
	}
	stored, err := client.GetStoredCredentialsWithError(h.keyFactors())
	return stored.StoredKey, stored.ServerKey, err
}

func (h hash) keyFactors() scram.KeyFactors {
	return scram.KeyFactors{Salt: string(h.salt), Iters: h.iterations}
}

func parseHash(text string) (hash, error) {
	var h hash
	var fields []*[]byte
	parts := strings.Split(text, "$")
	switch {
	case len(parts) < 2 || parts[0] != scheme:
		return h, errMalformed
	case parts[1] == tagOfVersion2:
		h.version, fields = 2, []*[]byte{&h.salt, &h.key, &h.serverKey, new([]byte), &h.native}
		parts = parts[1:]
	case strings.HasPrefix(parts[1], "v"):
		return h, errLaterVersion
	default:
		h.version, fields = 1, []*[]byte{&h.salt, &h.key, &h.native}
	}
	const tagAndIterations = 2
	given := len(parts) - tagAndIterations
	hasNative := given == len(fields)
	if !hasNative && given != len(fields)-1 {
		return h, errMalformed
	}
	var err error
	for i, part := range parts[tagAndIterations:] {
		*fields[i], err = encoding.DecodeString(part)
		if err != nil {
			return h, errMalformed
		}
	}
	h.iterations, err = strconv.Atoi(parts[1])
	if err != nil || h.iterations < 1 || h.iterations > maxIterations || len(h.key) != sha256.Size ||
		h.version == 2 && len(h.serverKey) != sha256.Size || hasNative && len(h.native) != sha1.Size {
		return h, errMalformed
	}
	return h, nil
}
