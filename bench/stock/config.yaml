# oapi-codegen's defaults, as its README shows them.
package: stock
output: stock/stock.gen.go
generate:
  models: true
  client: true
