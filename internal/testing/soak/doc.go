// Package soak checks that writes are atomic and lose nothing, with real processes. It kills writers, mostly while
// they commit, and races pairs of them, on a file, a partitioned folder on disk and on S3, SQLite and PostgreSQL.
// Meanwhile a reader checks that every result is a state that the writers' jobs can lead to.
//
// It has only tests. By default they run a few rounds; this is the full run:
//
//	go test ./internal/testing/soak -v -timeout 1h -kills 1000 -races 200
//
// Delta and Iceberg tables get the same, and also race with deltalake and pyiceberg:
//
//	go test ./internal/testing/soak -v -timeout 1h -run Lake -lake-kills 200 -lake-races 200
//
// Another test runs the job of pipelines/nightly while long transactions change its source, and kills a third of the
// runs. In the end the lake and the mart must equal the sources. This is its full run:
//
//	go test ./internal/testing/soak -v -run Nightly -nights 300
//
// S3 and PostgreSQL are those at WAYANG_TEST_S3 and WAYANG_TEST_POSTGRES.
package soak
