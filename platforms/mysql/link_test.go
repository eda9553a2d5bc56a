package mysql

import (
	"os"
	"testing"

	"github.com/wayang/wayang/internal/testing/slowlink"
)

// A busy machine can only make a link look farther, so the test has no upper bound on any time.
func TestASlowLinkIsMeasured(t *testing.T) {
	url := os.Getenv("WAYANG_TEST_MYSQL")
	if url == "" {
		t.Skip("WAYANG_TEST_MYSQL is not set")
	}
	far, err := slowlink.Start(t.Context(), url, slowlink.Regional)
	if err != nil {
		t.Fatal(err)
	}
	opened, err := Open("db", far)
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	err = opened.(*platform).MeasureLink(t.Context())
	if got := opened.Profile().Link; err != nil || got.RoundTrip < slowlink.Regional.RoundTrip {
		t.Errorf("got %+v, %v", got, err)
	}
}
