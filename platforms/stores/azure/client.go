package azure

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"
)

func newClient(root *url.URL, options map[string]string) (*container.Client, error) {
	if text := os.Getenv("AZURE_STORAGE_CONNECTION_STRING"); text != "" && root.User == nil && len(options) == 0 {
		return container.NewClientFromConnectionString(text, root.Host, nil)
	}
	account := cmp.Or(root.User.Username(), os.Getenv("AZURE_STORAGE_ACCOUNT"))
	if account == "" || strings.Trim(account, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return nil, errors.New("the storage account needs a name of small letters and digits, " +
			"as in azblob://account@container or in AZURE_STORAGE_ACCOUNT")
	}
	address := cmp.Or(options["endpoint"], "https://"+account+".blob.core.windows.net") + "/" + root.Host
	key, _ := root.User.Password()
	signature := options["sas_token"]
	if signature == "" {
		key, signature = cmp.Or(key, os.Getenv("AZURE_STORAGE_KEY")), os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	}
	switch {
	case options["anonymous"] == "true":
		return container.NewClientWithNoCredential(address, nil)
	case key != "":
		credential, err := container.NewSharedKeyCredential(account, key)
		if err != nil {
			return nil, errors.New("the account's key is not Base64")
		}
		return container.NewClientWithSharedKeyCredential(address, credential, nil)
	case signature != "":
		return container.NewClientWithNoCredential(address+"?"+strings.TrimPrefix(signature, "?"), nil)
	}
	credential, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, err
	}
	return container.NewClient(address, credential, nil)
}
