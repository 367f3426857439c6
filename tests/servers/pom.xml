<?xml version="1.0" encoding="UTF-8"?>
<!-- Names the jars of the Neo4j server that the tests start. Neo4j is GPL, and no part of kg. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>kg</groupId>
  <artifactId>test-servers</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>${neo4j.version}</version>
    </dependency>
  </dependencies>
  <profiles>
    <!-- Other tools' writers need APOC. kg does not. -->
    <profile>
      <id>apoc</id>
      <properties>
        <apoc.version>5.26.19</apoc.version>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.neo4j.procedure</groupId>
          <artifactId>apoc-core</artifactId>
          <version>${apoc.version}</version>
        </dependency>
        <dependency>
          <groupId>org.neo4j.procedure</groupId>
          <artifactId>apoc-common</artifactId>
          <version>${apoc.version}</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
