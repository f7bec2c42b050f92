seen <- data.frame(serial = c(30, 600, 1204), town = c("Zürich", "Köln", "Genève"))
write.table(seen, "write_table.txt")
write.table(seen, "write_table_tabs.txt", sep = "\t")
write.table(seen, "write_table_bare.txt", quote = FALSE)
