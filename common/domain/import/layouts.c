/* The product exports of other systems. Their quantities are the units on hand. */
#include "common/domain/import/catalog.h"

const struct layout layouts[] = {
    {"Shopify", .marks = {"Handle", "Variant SKU"},
     .columns =
         {{"sku", "Variant SKU"}, {"title", "Title"}, {"price", "Variant Price"}, {"on_hand", "Variant Inventory Qty"}},
     .product = "Handle", .options = {"Option1 Value", "Option2 Value", "Option3 Value"}, .no_option = "Default Title"},
    {"Shopify", .marks = {"URL handle", "SKU"},
     .columns = {{"sku", "SKU"}, {"title", "Title"}, {"price", "Price"}, {"on_hand", "Inventory quantity"}},
     .product = "URL handle", .options = {"Option1 value", "Option2 value", "Option3 value"},
     .no_option = "Default Title"},
    {"WooCommerce", .marks = {"SKU", "Regular price"},
     .columns = {{"sku", "SKU"}, {"title", "Name"}, {"price", "Regular price"}, {"on_hand", "Stock"}},
     .skipped = {{"Type", "variable"}, {"Type", "grouped"}, {"Type", "external"}}},
    {"Magento", .marks = {"sku", "product_type", "qty"},
     .columns = {{"sku", "sku"}, {"title", "name"}, {"price", "price"}, {"on_hand", "qty"}},
     .skipped = {{"store_view_code"},
                 {"product_type", "configurable"},
                 {"product_type", "grouped"},
                 {"product_type", "bundle"}}},
    {"Orderly"},
};
