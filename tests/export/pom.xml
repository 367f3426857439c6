<project xmlns="http://maven.apache.org/POM/4.0.0">
  <!-- The tools that exports are made for. The tests open exports with them; none is part of kg. -->
  <modelVersion>4.0.0</modelVersion>
  <groupId>kg</groupId>
  <artifactId>export-readers</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.obolibrary.robot</groupId>
      <artifactId>robot-command</artifactId>
      <version>1.9.8</version>
    </dependency>
    <dependency>
      <groupId>org.apache.lucene</groupId>
      <artifactId>lucene-analysis-common</artifactId>
      <version>9.12.1</version>
    </dependency>
  </dependencies>
</project>
