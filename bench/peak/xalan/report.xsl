<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:output method="html"/>
  <xsl:key name="shelves" match="book" use="@shelf"/>

  <xsl:template match="/catalogue">
    <html>
      <xsl:for-each select="book[generate-id() = generate-id(key('shelves', @shelf)[1])]">
        <xsl:sort select="@shelf" data-type="number"/>
        <h2><xsl:value-of select="concat(@shelf, ': ', sum(key('shelves', @shelf)/@pages), ' pages')"/></h2>
        <xsl:apply-templates select="key('shelves', @shelf)">
          <xsl:sort select="@pages" data-type="number"/>
        </xsl:apply-templates>
      </xsl:for-each>
    </html>
  </xsl:template>

  <xsl:template match="book">
    <p id="{@shelf}-{position()}">
      <xsl:if test="@pages > 500 or contains(summary, 'tar')"><xsl:attribute name="class">long</xsl:attribute></xsl:if>
      <b><xsl:value-of select="translate(title, 'aeiou', 'AEIOU')"/></b>
      <xsl:value-of select="substring(normalize-space(summary), 1, 60)"/>
    </p>
  </xsl:template>
</xsl:stylesheet>
