package iceberg

import (
	"fmt"
	"math"
	"testing"

	"github.com/wayang/wayang/operators"
	"github.com/wayang/wayang/platforms/vector"
)

func TestTransformsGiveTheSpecificationsValues(t *testing.T) {
	const hashed = "bucket[2147483647]"
	hash := func(signed int64) string { return fmt.Sprint(signed & math.MaxInt32) }
	for _, c := range []struct {
		transform   string
		t           operators.Type
		value, want string
	}{
		{hashed, operators.Integer, "34", hash(2017239379)},
		{hashed, operators.BigInt, "34", hash(2017239379)},
		{hashed, operators.Decimal(9, 2), "14.20", hash(-500754589)},
		{hashed, operators.Date, "2017-11-16", hash(-653330422)},
		{hashed, operators.Time, "22:31:08", hash(-662762989)},
		{hashed, operators.Timestamp, "2017-11-16T22:31:08.000001", hash(-1207196810)},
		{hashed, operators.TimestampTZ, "2017-11-16T14:31:08-08:00", hash(-2047944441)},
		{hashed, operators.NanoTimestamp, "2017-11-16T22:31:08.000001001", hash(-1207196810)},
		{hashed, operators.Text, "iceberg", hash(1210000089)},
		{hashed, operators.UUID, "f79c3e09-677c-4bbd-a479-3f349cb785e7", hash(1488055340)},
		{hashed, operators.Bytes, `\x00010203`, hash(-188683207)},
		{"truncate[10]", operators.Integer, "-1", "-10"},
		{"truncate[10]", operators.BigInt, "1", "0"},
		{"truncate[10]", operators.BigInt, "-9223372036854775808", "too far"},
		{"truncate[50]", operators.Decimal(9, 2), "10.65", "10.50"},
		{"truncate[50]", operators.Decimal(9, 2), "-0.01", "-0.50"},
		{"truncate[3]", operators.Text, "ïcéberg", "ïcé"},
		{"truncate[3]", operators.Bytes, `\x0102030405`, `\x010203`},
		{"year", operators.Date, "1969-12-31", "-1"},
		{"month", operators.Timestamp, "2017-11-16T22:31:08", "574"},
		{"day", operators.Timestamp, "1969-12-31T23:59:59.999999", "1969-12-31"},
		{"hour", operators.NanoTimestamp, "1969-12-31T22:59:59.999999999", "-2"},
		{"hour", operators.Timestamp, "1969-12-31T23:00:00", "-1"},
	} {
		value, err := operators.ParseValue(c.t, c.value)
		if err != nil {
			t.Fatal(err)
		}
		transform, result := parseTransform(c.transform, c.t)
		src, dst := vector.New(c.t), vector.New(result)
		src.AppendValue(value)
		src.AppendNull()
		got := "too far"
		if transform.Apply(dst, src) == nil && dst.IsNull(1) {
			got = operators.FormatValue(result, dst.Value(0))
		}
		if got != c.want {
			t.Errorf("%s of %s is %s, want %s", c.transform, c.value, got, c.want)
		}
		if decoded := decodeValue(c.t, string(encodeValue(c.t, value))); decoded != value {
			t.Errorf("%s is stored as %v", c.value, decoded)
		}
	}
}

func TestShortUpperBounds(t *testing.T) {
	for _, c := range []struct {
		t     operators.Type
		value string
		want  operators.Value
	}{
		{operators.Text, "ab", "ab"},
		{operators.Text, "aéc", "aê"},
		{operators.Text, "a\U0010ffffc", "b"},
		{operators.Text, "a\ud7ffc", "a\ufffd"},
		{operators.Bytes, "\x7f\xff\x00", "\x80"},
		{operators.Bytes, "\xff\xff\x00", nil},
	} {
		if got := shortUpperBound(c.t, c.value, 2); got != c.want {
			t.Errorf("%q gives %q, want %q", c.value, got, c.want)
		}
	}
}

func TestSettingsBecomeTheURLsOfStores(t *testing.T) {
	config := map[string]string{
		"s3.access-key-id": "key", "s3.secret-access-key": "a/b", "s3.session-token": "t+1", "client.region": "eu-west-1",
		"gcs.oauth2.token": "t2", "adls.sas-token.account.dfs.core.windows.net": "sv=1&sig=2",
	}
	for uri, want := range map[string]string{
		"s3a://bucket/a%20b?c":                             "s3://key:a%2Fb@bucket?region=eu-west-1&session_token=t%2B1",
		"gs://bucket/a%20b?c":                              "gs://bucket?token=t2",
		"abfss://box@account.dfs.core.windows.net/a%20b?c": "azblob://account@box?sas_token=sv%3D1%26sig%3D2",
		"hdfs://node:8020/a%20b?c":                         "hdfs://node:8020",
	} {
		at := parseAddress(uri)
		if got := storeURL(at, config); got != want || at.path != "a%20b?c" {
			t.Errorf("%s is %q in %s, want %s", uri, at.path, got, want)
		}
	}
	for _, uri := range []string{"file:/a/b", "file:///a/b", "/a/b"} {
		if got := parseAddress(uri); got != (address{path: "/a/b"}) {
			t.Errorf("%s is %+v", uri, got)
		}
	}
}
