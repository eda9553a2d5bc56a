package operators

// ReadOptions settles what reading files would otherwise guess. The zero value guesses everything. The tags give
// each option's name in a pipeline or a configuration, and its line in the reference.
type ReadOptions struct {
	Format string          `yaml:"format" enum:"csv,tsv,jsonl,text,parquet,xlsx,avro,delta,iceberg,model" doc:"The format. By default the extension decides."`
	Types  map[string]Type `yaml:"types"  doc:"The SQL type of each named column, in place of a guess."`

	Encoding      string `yaml:"encoding" doc:"The character encoding of a text format, such as windows-1252 or utf-16le. By default UTF-8."`
	SkipRows      int    `yaml:"skip_rows" doc:"Lines or rows to skip at the top of each text file or sheet. By default a title above the header is skipped."`
	SkipMalformed bool   `yaml:"skip_malformed" doc:"Skips the malformed rows of a text format and reports their count, in place of failing."`
	SampleRows    int    `yaml:"sample_rows" doc:"CSV and JSON Lines: how many rows of each file to guess types from; -1 is all. By default a few thousand."`

	DateFormat      string `yaml:"date_format" doc:"CSV and JSON Lines: how dates are spelled, such as DD/MM/YYYY. A timestamp is such a date and a time."`
	TimestampFormat string `yaml:"timestamp_format" doc:"CSV and JSON Lines: how timestamps are spelled, such as YYYYMMDDHH24MISS."`

	Separator string   `yaml:"separator" doc:"CSV: the character between fields, or the word tab. By default it is guessed."`
	Quote     string   `yaml:"quote" doc:"CSV: the character around a field, or the word none. By default the double quote, unless the header has single ones."`
	Escape    string   `yaml:"escape" doc:"CSV: the character before a quote inside a quoted field. By default the quote is doubled."`
	Comment   string   `yaml:"comment" doc:"CSV: skips the lines that start with this text."`
	Header    *bool    `yaml:"header" doc:"CSV and Excel: whether the first row names the columns. By default it does, unless it looks like the rows below it."`
	Columns   []string `yaml:"columns" doc:"CSV and Excel: the names of the columns, in order. The file then has no header, unless header is true."`
	Nulls     []string `yaml:"nulls" doc:"CSV and Excel: unquoted texts that mean NULL, such as NA. An empty field always does; list the empty text, and a quoted one does too."`
	Decimal   string   `yaml:"decimal" doc:"CSV: the decimal mark, a point or a comma. By default it is guessed."`
	Thousands string   `yaml:"thousands" doc:"CSV: the character between groups of digits, or the word none. By default it is guessed."`
	Trim      *bool    `yaml:"trim" doc:"CSV: whether to drop the spaces around unquoted text. By default only if a space follows every separator."`
	PadRows   bool     `yaml:"pad_rows" doc:"CSV: reads the fields that a short row lacks as NULL, in place of failing."`

	SkipEmptyRows  *bool `yaml:"skip_empty_rows" doc:"CSV: whether to skip the rows whose fields are all empty. By default they are rows of NULLs."`
	EscapeFormulas *bool `yaml:"escape_formulas" doc:"CSV: whether to drop the apostrophe that protects a quoted formula from spreadsheets. By default it is dropped."`

	Sheet      string `yaml:"sheet" doc:"Excel: the name of the sheet. By default the first one that is not hidden."`
	Range      string `yaml:"range" doc:"Excel: the cells to read, with their header, such as B3:F40 or B3:F. By default all."`
	FillMerged *bool  `yaml:"fill_merged" doc:"Excel: whether each row of a merged cell has its value, or only the first. By default each row has."`

	Version   *int64 `yaml:"version" doc:"Delta and Iceberg: the version or snapshot id to read. By default the latest."`
	Timestamp string `yaml:"timestamp" doc:"Delta and Iceberg: reads the table as it was at this time, such as 2026-01-31 18:00."`
	Ref       string `yaml:"ref" doc:"Iceberg: the branch or tag to read."`

	// Except leaves out the files that another version of a Delta or Iceberg table has too, with the same deleted
	// rows. A job sets it to find what has changed between two versions.
	Except *int64 `yaml:"-"`
	// Copies is set by a job, not by its author. A source that guesses no types ignores it.
	Copies []ColumnCopy `yaml:"-"`
}

// ColumnCopy asks a source for a further column: a field whose type is guessed, read once more from its text in
// another type. It lets a field reach a table's column with the spelling that it had.
type ColumnCopy struct {
	Name string // of the further column
	Of   string // the name of the field
	Type Type
}

// WriteOptions says how to write files. The tags are as for [ReadOptions].
type WriteOptions struct {
	// Mode says what becomes of the rows that are there. Append and Upsert write a folder of files. If it is not set,
	// the file is replaced, or the partitions that get rows.
	Mode WriteMode `yaml:"-"`
	// Key has the columns that identify a row, for Upsert and History.
	Key []string `yaml:"-"`
	// Newest names a column that orders the versions of a key. Upsert then keeps the row with the greatest value, and
	// History takes each version to be valid from its value.
	Newest string `yaml:"-"`
	// DeleteWhen is a condition in SQL. Where it holds for a row, Upsert deletes the row with that key, and History
	// ends its current version.
	DeleteWhen string `yaml:"-"`

	Format      string   `yaml:"format" enum:"csv,tsv,jsonl,text,parquet,xlsx,delta,iceberg,model" doc:"The format. By default the extension decides."`
	Compression string   `yaml:"compression" enum:"none,gzip,zstd,snappy" doc:"The codec. By default the extension decides, and Parquet takes snappy."`
	PartitionBy []string `yaml:"partition_by" doc:"Columns that become key=value folders. Only the partitions written are replaced."`

	Separator string `yaml:"separator" doc:"CSV: the character between fields, or the word tab. By default a comma, and a tab for TSV."`
	Header    *bool  `yaml:"header" doc:"CSV and Excel: whether the first row names the columns. By default it does."`
	NullText  string `yaml:"null_text" doc:"CSV: the text for NULL. By default an empty field."`

	Sheet string `yaml:"sheet" doc:"Excel: the name of the sheet. By default Sheet1."`

	// By default, CSV has an apostrophe before text that a spreadsheet would run as a formula. EscapeFormulas puts one
	// before all text that starts with =, +, - or @, and RawFormulas before none. In a pipeline they are the values
	// true and false of escape_formulas.
	EscapeFormulas bool `yaml:"-"`
	RawFormulas    bool `yaml:"-"`
}
