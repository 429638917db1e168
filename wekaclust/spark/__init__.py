"""The same fits on Apache Spark. Only this package knows of it; the clusterers see rows that are kept in parts."""
